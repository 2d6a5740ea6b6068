#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf buildid-list -H and perf inject -B find every hit

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/hit_tests.py
