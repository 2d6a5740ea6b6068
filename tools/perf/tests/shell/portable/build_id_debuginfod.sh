#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build IDs: record, inject and fetch from a debuginfod server

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/build_id_fetch_tests.py Debuginfod
