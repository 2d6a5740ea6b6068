#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf buildid-list prints the 16-byte ID of a program

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:libelf

program hot -Wl,--build-id=0x0123456789abcdef0123456789abcdef
shows 0123456789abcdef0123456789abcdef perf buildid-list -i prog
