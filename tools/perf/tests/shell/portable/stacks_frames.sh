#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# DWARF stacks: vdso, signals, streams and missing binaries

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/stack_tests.py Frames
