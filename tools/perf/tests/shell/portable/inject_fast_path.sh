#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject: the fast path agrees with the general one

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/inject_fast_path_tests.py
