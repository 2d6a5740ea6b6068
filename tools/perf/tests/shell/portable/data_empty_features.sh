#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An empty feature, and the end marker of an older stream, are passed over

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

for container in 'rec.file()' 'rec.pipe(end_marker=32)'; do
	fixture "${container}" <<-'EOF'
	rec.event()
	rec.features[FEAT_CPUDESC] = b""
	rec.sample(ip=0x1234)
	EOF
	shows 1234 perf script -F ip
done
