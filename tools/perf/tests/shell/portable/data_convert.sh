#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Convert any recording to a native perf.data file

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

exec "$PYTHON" -B "${shelldir}"/lib/data_convert_tests.py Plain Compat Deferred
