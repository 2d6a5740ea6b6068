#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data pack --names-only holds only what the profile shows

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/data_bundle_tests.py Public
