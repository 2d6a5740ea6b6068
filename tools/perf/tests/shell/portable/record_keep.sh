#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record: deleted and contained binaries keep their names

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/keep_tests.py
