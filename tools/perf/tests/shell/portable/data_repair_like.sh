#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data repair --like borrows what was lost

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/data_repair_tests.py Like
