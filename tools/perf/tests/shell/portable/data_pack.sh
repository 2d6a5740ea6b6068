#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data pack: a bundle shows the true names elsewhere

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/data_pack_tests.py Elsewhere
