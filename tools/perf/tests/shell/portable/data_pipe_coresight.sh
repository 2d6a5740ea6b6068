#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# CoreSight data through a pipe

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

exec "$PYTHON" -B "${shelldir}"/lib/data_dialects_tests.py CoreSight
