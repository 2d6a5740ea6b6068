/* SPDX-License-Identifier: GPL-2.0 */
/* Printing text from a recording, which may hold any bytes, so that it stays text. */
#ifndef __PERF_DATA_IO_TEXT_H
#define __PERF_DATA_IO_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/*
 * Print at most @size bytes of @text to @out. Control characters, quotes and what is not
 * UTF-8 are escaped as in C, or else as in a string of @json.
 */
void data_text__print(FILE *out, const char *text, size_t size, bool json);

/* Print all of @text to @out, for a terminal. */
static inline void data_fputs(const char *text, FILE *out)
{
	data_text__print(out, text, SIZE_MAX, /*json=*/false);
}

#endif /* __PERF_DATA_IO_TEXT_H */
