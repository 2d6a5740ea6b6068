#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build IDs: perf record and an upgraded binary

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/build_id_fetch_tests.py Record
