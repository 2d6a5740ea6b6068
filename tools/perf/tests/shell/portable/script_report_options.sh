#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf script heeds the options that come before 'report'

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:libpython

for name in wanted bystander; do
	fixture 'rec.file()' <<-EOF
	rec.event()
	rec.comm(100, "${name}")
	rec.sample()
	EOF
	cp perf.data "${name}.data"
done

shows 'wanted;[unknown] 1' perf script -i wanted.data report stackcollapse
shows 'wanted-100;[unknown] 1' perf script -i wanted.data report stackcollapse -- --include-pid
shows 'wanted;[unknown] 1' perf script -i bystander.data report stackcollapse -i wanted.data
shows 'bystander;[unknown] 1' perf script report stackcollapse
