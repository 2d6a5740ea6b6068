#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf script prints the same frames from its cache as without it

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/script_frame_tests.py
