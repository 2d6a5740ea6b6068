#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject: --jit, --sched-stat and --guest-data

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/inject_mode_tests.py Modes
