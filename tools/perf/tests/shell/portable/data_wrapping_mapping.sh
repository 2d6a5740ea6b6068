#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A mapping that ends beyond the last address is ignored, with a warning

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

# A task's mapping of this kind is damage, which the reader reports.
for mapping in 'mmap(-1, 2 ** 64 - 0x1000, 0x2000, "/wraps.ko", misc=MISC_KERNEL)' \
	       'mmap2(-1, 2 ** 64 - 0x1000, 0x2000, "/wraps.ko", misc=MISC_KERNEL)'; do
	fixture 'rec.file()' <<-EOF
	rec.event(mmap=1)
	rec.mmap2(100, 0x1000, 0x4000, "/sound")
	rec.${mapping}
	rec.sample(pid=100, ip=0x3000)
	EOF
	has 'at offset 0x[0-9a-f]+: ignoring a mapping' perf script -F ip,dso
	has '3000 \(/sound\)' perf script -F ip,dso
done
