#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject: old names after an upgrade, in every mode

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/inject_tests.py Matrix
