#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Cut a recording down to some of its samples

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

exec "$PYTHON" -B "${shelldir}"/lib/data_cut_tests.py Property Cut
