#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report: distinct stacks give the same result as single samples

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/report_stack_tests.py
