#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report does not blame kptr_restrict for a legacy file

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec = Builder(rec.order, attr_size=64, legacy=True)
rec.event()
rec.sample()
EOF
has '100.00%' perf report --stdio
lacks kptr_restrict
