#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A printk format that is cut short is not read past its end

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:libtraceevent

# recording FORMATS: a tracepoint that prints the string at the address 0x10.
recording() {
	fixture 'rec.file()' <<-EOF
	rec.event(None, type=TYPE_TRACEPOINT, config=7, sample_type=TID | TIME | CPU | RAW)
	rec.tracing_data({"demo": ["""name: say
	ID: 7
	format:
	\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
	\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

	\tfield:const char * text;\toffset:8;\tsize:8;\tsigned:0;

	print fmt: "<%s>", REC->text
	"""]})
	formats = b'$1'
	rec.features[FEAT_TRACING_DATA] = (rec.features[FEAT_TRACING_DATA][:-12] +
	                                   rec.pack("I", len(formats)) + formats + bytes(8))
	rec.sample(raw=rec.pack("HxxiQ", 7, 100, 0x10))
	EOF
}

recording '0x10 : "whole"\n'
shows '<whole>' perf script -F trace:trace

# Only a sanitizer sees the read in front of a string as short as this.
recording '0x10 : ""\n'
shows '<>' perf script -F trace:trace

for cut in '0x10 :' '0x10'; do
	recording "${cut}"'\n0x20 : "beyond"\n'
	has 'empty entry' perf script -F trace:trace
	lacks beyond
done
