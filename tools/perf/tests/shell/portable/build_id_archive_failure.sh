#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf archive fails if it can't write the archive

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event()
rec.mmap2(100, 0x400000, 0x1000, "/absent/prog", build_id="12" * 20)
rec.sample(ip=0x400010)
EOF
has /absent/prog perf buildid-list --with-hits -i perf.data

echo earlier >perf.data.tar.bz2
fails perf archive
grep -q 'perf archive: ' output
shows earlier cat perf.data.tar.bz2
