#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf stat record does not mark its file as compressed

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

perf stat -e page-faults:u true || exit 2

perf stat record -o perf.data -e page-faults:u true
has 'missing features:.* COMPRESSED' perf report --header-only
