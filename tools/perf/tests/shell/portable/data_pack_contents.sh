#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data pack: what a bundle holds, and check --symbols

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/data_pack_tests.py Contents NamesOnly CheckSymbols
