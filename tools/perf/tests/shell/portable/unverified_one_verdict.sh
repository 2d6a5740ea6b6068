#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every command has one verdict on a file, and exit 0 means complete

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/one_verdict_tests.py
