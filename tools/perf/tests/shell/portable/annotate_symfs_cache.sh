#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf annotate finds a binary in the cache of a --symfs

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc objdump perf:libelf

id=0123456789abcdef0123456789abcdef01234567
program hot -Wl,--build-id=0x${id}
fixture 'rec.file()' <<EOF
rec.event()
cover("prog", build_id="${id}")
EOF
mkdir root
perf --buildid-dir "${PWD}/root/.debug" buildid-cache -a prog
rm prog
has '<hot>:' perf annotate --stdio --symfs "${PWD}/root" hot
