#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A build ID whose size is no multiple of 4 is read as it is

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:libelf

program hot -Wl,--build-id=0x0102030405060708090a0b0c0d0e0f101112
perf buildid-cache -a prog
has '^0102030405060708090a0b0c0d0e0f101112 ' perf buildid-cache -l
