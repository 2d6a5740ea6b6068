#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An older perf reads what perf data convert --compat writes

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

exec "$PYTHON" -B "${shelldir}"/lib/data_convert_tests.py OldPerf
