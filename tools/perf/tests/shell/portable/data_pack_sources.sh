#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data pack: where it finds files, and who reads a bundle

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/data_pack_source_tests.py Programs Kernels Readers
