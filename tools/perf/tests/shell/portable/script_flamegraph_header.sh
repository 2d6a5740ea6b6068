#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The page of 'perf script report flamegraph' has the header of its own input

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:libpython

for host in wanted bystander; do
	fixture 'rec.file()' <<-EOF
	rec.event()
	rec.string_feature(FEAT_HOSTNAME, "${host}")
	rec.sample()
	EOF
	cp perf.data "${host}.data"
done
echo '/** @options_json **/' >template.html
has 'hostname : wanted' \
	perf script report flamegraph -i wanted.data -- --template "$PWD/template.html" -o -
has 'hostname : bystander' perf script report flamegraph -- --template "$PWD/template.html" -o -

perf inject -i wanted.data -o - |
	perf script report flamegraph -i - -- --template "$PWD/template.html" -o page.html
has context cat page.html
lacks bystander
