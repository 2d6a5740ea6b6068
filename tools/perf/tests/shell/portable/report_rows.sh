#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report: one row for each function

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/stack_built_tests.py Rows
