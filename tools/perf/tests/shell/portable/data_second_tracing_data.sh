#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A second TRACING_DATA record leaves the formats of the first in place

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:libtraceevent

fixture 'rec.pipe()' <<'EOF'
def formats(word):
    fields = ("\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
              "\tfield:int n;\toffset:8;\tsize:4;\tsigned:1;\n")
    text = f'name: hit\nID: 361\nformat:\n{fields}\nprint fmt: "{word}=%d", REC->n\n'
    rec.tracing_data({"demo": [text]})
    return pad(rec.features[FEAT_TRACING_DATA])

rec.event(None, type=TYPE_TRACEPOINT, config=361, sample_type=IP | TID | TIME | CPU | RAW)
second = formats("second")
rec.record(TRACING_DATA, rec.pack("I4x", len(second)), payload=second)
formats("first")
rec.sample(raw=rec.pack("HBBii", 361, 0, 0, 100, 7))
EOF
# Have freed memory overwritten.
MALLOC_PERTURB_=165 shows first=7 perf script -F trace:trace -i - < <(cat perf.data)
