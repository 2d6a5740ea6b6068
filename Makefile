# SPDX-License-Identifier: GPL-2.0
# Documentation/building.md describes the targets and their variables.

override BUILD := $(or $(BUILD),build)

SCRIPTED := bench deb fuzz install sanitize test-bare test-peers test-static test-stock test-upstream verify-series
CROSS := test-s390x test-i386 test-arm64

.NOTPARALLEL:
.PHONY: all fixes stock static demo test lint clean $(SCRIPTED) $(CROSS)

all:
	@scripts/build

fixes stock:
	@scripts/build $@

static:
	@scripts/static $(ARCH)

demo: all
	@scripts/demo

test:
	@scripts/test $(PARTS)

lint:
	@scripts/test lint

$(SCRIPTED):
	@scripts/$@

$(CROSS):
	@scripts/test-cross $(@:test-%=%)

# The work tree stays: it may hold commits.
clean:
	rm -rf $(addprefix $(BUILD)/,perf perf-fixes perf-stock perf-static perf-static-arm64 static flame.html linux/.out fixes stock stock-quick bare bench fuzz mypy s390x i386 arm64 sanitize upstream verify *.deb)
