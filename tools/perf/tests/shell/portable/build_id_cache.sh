#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build IDs: what the cache keeps, sharing it, and failed downloads

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "$shelldir"/../lib/setup_python.sh

exec "$PYTHON" -B "$shelldir"/lib/build_id_cache_tests.py
