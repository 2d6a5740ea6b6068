#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data convert --to-json writes UTF-8, whatever bytes a name has

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event()
rec.comm(100, b"caf\xc3\xa9-\xe6\x97")
rec.sample()
EOF
perf data convert --to-json out.json
shows "'caf\xe9-\ufffd\ufffd'" "$PYTHON" -c '
import json
print(ascii(json.load(open("out.json", encoding="utf-8"))["samples"][0]["comm"]))'
