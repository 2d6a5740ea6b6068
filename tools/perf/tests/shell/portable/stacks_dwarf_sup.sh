#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Inlined frames are named from the supplementary file of dwz -5

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh
# shellcheck source=lib/inlined.sh
. "${fixture_lib}"/inlined.sh

needs dwz
dwz --help 2>&1 | grep -q dwarf-5 || exit 2

build cc -gdwarf-5 -UANSWER -DANSWER=1
mv build/prog build/other
build cc -gdwarf-5
(cd build && dwz -5 -m common prog other)
shows_inner_anywhere
