#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Say what is wrong with a damaged recording

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

exec "$PYTHON" -B "${shelldir}"/lib/data_open_tests.py Damage
