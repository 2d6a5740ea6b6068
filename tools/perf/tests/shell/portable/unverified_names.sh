#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Names from files with no recorded build ID

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/unverified_tests.py
