#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data pack: each input of a merge keeps its names

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/data_bundle_tests.py Merges
