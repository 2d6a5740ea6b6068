#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data convert --to-folded

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

exec "$PYTHON" -B "${shelldir}"/lib/profile_tests.py Folded
