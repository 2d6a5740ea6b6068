// SPDX-License-Identifier: GPL-2.0
#include "text.h"

#include <string.h>

#include "util/utf8.h"

void data_text__print(FILE *out, const char *text, size_t size, bool json)
{
	const u8 *at = (const u8 *)text, *end = at + strnlen(text, size);

	while (at < end) {
		u32 code;
		size_t length = utf8_length(at, end - at, &code);

		if (!length) {
			code = *at;
			fprintf(out, json ? "\\u%04x" : "\\x%02x", code);
		} else if (code == '\n' || code == '\t') {
			fputs(code == '\n' ? "\\n" : "\\t", out);
		} else if (utf8_is_control(code)) {
			fprintf(out, json || length > 1 ? "\\u%04x" : "\\x%02x", code);
		} else {
			if (code == '"' || code == '\\')
				putc_unlocked('\\', out);
			fwrite_unlocked(at, 1, length, out);
		}
		at += length ?: 1;
	}
}
