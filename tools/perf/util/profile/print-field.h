/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Print one string or number, right-aligned in @width columns. These are for lines
 * that are printed by the million, where parsing a format costs more than all else.
 * Each returns the number of bytes, as fprintf() does.
 */
#ifndef __PERF_PROFILE_PRINT_FIELD_H
#define __PERF_PROFILE_PRINT_FIELD_H

#include <stdio.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/types.h>

/* As "%*s" */
static inline int fprint_string(FILE *fp, int width, const char *string)
{
	int len = strlen(string), printed = 0;

	while (printed < width - len && putc(' ', fp) != EOF)
		printed++;
	return printed + fwrite(string, 1, len, fp);
}

/* As "%*llu" or "%*llx", with a @base of 10 or 16, and filled up with @pad to at most 20. */
static __always_inline int fprint_number(FILE *fp, int width, char pad, u64 value,
					 unsigned int base)
{
	char text[20], *end = text + sizeof(text), *start = end;

	do {
		*--start = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	while (end - start < width)
		*--start = pad;
	return fwrite(start, 1, end - start, fp);
}

#endif /* __PERF_PROFILE_PRINT_FIELD_H */
