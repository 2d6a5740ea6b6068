#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject: rules and lists of known build IDs

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/inject_tests.py Rules
