#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build IDs of every size find their binary

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/build_id_tests.py Lookup
