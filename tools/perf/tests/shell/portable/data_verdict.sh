#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# check, report, inject and repair agree on what is damage

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

exec "$PYTHON" -B "${shelldir}"/lib/data_reader_tests.py Verdict
