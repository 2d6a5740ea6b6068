#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Read from any pipe, and say what is no recording

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

exec "$PYTHON" -B "${shelldir}"/lib/data_reader_tests.py Inputs
