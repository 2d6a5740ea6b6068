#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data convert --compat rewrites what an older perf would misread

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

exec "$PYTHON" -B "${shelldir}"/lib/data_compat_tests.py
