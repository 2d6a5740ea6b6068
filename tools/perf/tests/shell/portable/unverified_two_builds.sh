#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Two builds at one path get their own names, none, or a warning

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/two_builds_tests.py
