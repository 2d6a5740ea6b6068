#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject: a path is not a binary

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/identity_tests.py
