#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The build-id cache lists an 8-byte ID

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:libelf

program hot -Wl,--build-id=0x0123456789abcdef
perf buildid-cache -a prog
has "^0123456789abcdef ${PWD}/prog" perf buildid-cache -l
