#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject --jit: IDs, architectures and moved jitdumps

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/jit_tests.py
