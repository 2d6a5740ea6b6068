#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What perf inject and perf data write survives Ctrl-C, and loses nothing unsaid

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/data_output_tests.py
