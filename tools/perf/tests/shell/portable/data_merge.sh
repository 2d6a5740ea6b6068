#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Merge several recordings into one

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

exec "$PYTHON" -B "${shelldir}"/lib/data_merge_tests.py Property Merge
