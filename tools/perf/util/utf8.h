/* SPDX-License-Identifier: GPL-2.0 */
/* The names in a recording are any bytes. The kernel even cuts a comm inside a letter. */
#ifndef __PERF_UTF8_H
#define __PERF_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

/*
 * Return the length of the well-formed UTF-8 sequence that starts the @size bytes at
 * @text, and set @code to its code point. Returns 0 if there is none. Unlike
 * mbrtowc(), this does not depend on the locale.
 */
size_t utf8_length(const u8 *text, size_t size, u32 *code);

/* Return whether @code is a control character, breaks a line or turns its direction. */
static inline bool utf8_is_control(u32 code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

#endif /* __PERF_UTF8_H */
