#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Recordings in the dialects of other writers

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

exec "$PYTHON" -B "${shelldir}"/lib/data_dialects_tests.py Registers Branches ShortMmap2 \
	Simpleperf Pipe ArmSpe
