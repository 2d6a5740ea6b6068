#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Open recordings of any perf version and byte order

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

exec "$PYTHON" -B "${shelldir}"/lib/data_open_tests.py \
	Legacy RecordedSizes Newer ByteOrder ValidInput
