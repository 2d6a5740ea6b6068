#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject: many forks, many reloads and no temporary directory

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/inject_growth_tests.py
