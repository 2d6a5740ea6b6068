#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# stackcollapse and flamegraph keep names whole, also without a callchain

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:libpython perf:libelf

program hot -fPIE -pie
fixture 'rec.file()' <<'EOF'
rec.event()
rec.comm(100, "a;b\n</script>")
cover("prog")
EOF
has ' a:b_</script>;hot [0-9]+ ' perf script report stackcollapse

echo '/** @flamegraph_json **/' >template.html
has '"hot"' perf script report flamegraph -- --template "$PWD/template.html" -o -
lacks '</script>'
