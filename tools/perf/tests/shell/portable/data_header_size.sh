#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A file header is read by its recorded size

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

for size in 56 72 104 128; do
	fixture "rec.file(header_size=${size})" <<-'EOF'
	rec = Builder(rec.order, attr_size=64, legacy=True)
	rec.event()
	rec.sample(ip=0x1234)
	EOF
	has '1234$' perf script -F ip
done
