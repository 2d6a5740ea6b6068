#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# DWARF stacks and lines: debug files, the cache and --symfs

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/stack_tests.py DebugFiles
