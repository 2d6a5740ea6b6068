#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data: compressed recordings and archives open

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/data_archive_tests.py
