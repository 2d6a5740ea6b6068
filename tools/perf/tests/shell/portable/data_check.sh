#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data check tells sound from damaged

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/data_dump_tests.py Check
