#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data dump --struct agrees with pahole

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/data_dump_tests.py Pahole
