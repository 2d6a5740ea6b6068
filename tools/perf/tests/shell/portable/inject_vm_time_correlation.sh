#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject --vm-time-correlation passes over other records

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event()
rec.comm(100, "prog")
rec.sample()
EOF
shows '' perf inject -i perf.data --vm-time-correlation=dry-run
