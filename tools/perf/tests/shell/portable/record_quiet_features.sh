#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record is silent about the header features that it leaves out

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

perf record -q -e cpu-clock:u true || { echo "Skip: needs to record"; exit 2; }

has 'Captured and wrote' perf record -e cpu-clock:u true
lacks 'ERROR|schedstat'
