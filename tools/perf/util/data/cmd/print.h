/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Print fields on stdout, as text or as one JSON object a line. Whatever bytes a string
 * holds, the JSON is valid and no control character gets out.
 *
 *	data_printer__begin(printer, 0);
 *	data_printer__number(printer, "offset", offset);
 *	data_walk__record(&printer->walk, record);
 *	data_printer__end(printer);
 *
 * A struct or an array is a scope. Inside an array, the names of values are not used.
 */
#ifndef __PERF_DATA_CMD_PRINT_H
#define __PERF_DATA_CMD_PRINT_H

#include "util/data/format/walk.h"
#include "util/data/io/text.h"

struct data_printer {
	/* This walk prints each field that it visits. */
	struct data_walk	walk;
	bool			json;
	/* In text, the members of scopes less deep than this get a line each. */
	unsigned int		tall_depth;
	unsigned int		depth;
	bool			scope_is_empty;
	bool			ends_tall;
	/* Each open scope has a bit, which is set for an array. The lowest is the innermost. */
	u64			arrays;
};

/* The deepest nesting of structs and arrays */
#define DATA_PRINT_MAX_DEPTH	64

/* Prepare @printer. Its walk gets @recording and @foreign, as in data_walk__init(). */
void data_printer__init(struct data_printer *printer, const struct data_recording *recording,
			bool foreign, bool json);

/*
 * Start an object. In text, the members of its first @tall_depth scopes get a line
 * each, and the caller may now print a title with no newline.
 */
void data_printer__begin(struct data_printer *printer, unsigned int tall_depth);

/* End the object, and its line. */
void data_printer__end(struct data_printer *printer);

/* Open a struct or an array that is called @name. */
void data_printer__open(struct data_printer *printer, const char *name, bool is_array);

/* Close the scope that was last opened. */
void data_printer__close(struct data_printer *printer, bool is_array);

/* Print @value in decimal. */
void data_printer__number(struct data_printer *printer, const char *name, u64 value);

/* Print @value as true or false. */
void data_printer__bool(struct data_printer *printer, const char *name, bool value);

/* Print @text in quotes, or null if it is NULL. */
void data_printer__string(struct data_printer *printer, const char *name, const char *text);

/* Print @value, an integer of @bits bits, with the name and in the way that @field gives. */
void data_printer__int(struct data_printer *printer, const struct data_field *field,
		       u64 value, unsigned int bits);

/* Start a value that is bytes in hex. They follow in any number of data_print__hex() calls. */
void data_printer__begin_hex(struct data_printer *printer, const char *name);

/* Print @bytes in hex. */
void data_print__hex(const u8 *bytes, size_t size);

/* End the value that data_printer__begin_hex() has started. */
void data_printer__end_hex(struct data_printer *printer);

/* Print @value in hex, with 0x in front. */
void data_print__address(u64 value);

/* Flush stdout. Returns 0, or -errno after a message if anything printed so far is lost. */
int data_print__flush(void);

#endif /* __PERF_DATA_CMD_PRINT_H */
