/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A walk applies a table of layout.h to bytes. It checks every bound, and shows each
 * field to a visitor, if it has one. It never writes to the bytes.
 *
 * Set a walk up with data_walk__init(), and then call data_walk__record() or one of its
 * kind as often as needed. After each call, the struct tells what was found.
 */
#ifndef __PERF_DATA_FORMAT_WALK_H
#define __PERF_DATA_FORMAT_WALK_H

#include <stddef.h>

#include "layout.h"

struct data_event;
struct data_recording;
struct data_walk;

/* What a walk calls as it goes. The bytes that it shows are in bounds, at any alignment. */
struct data_visitor {
	/* This gets each field that is not a struct, and each element of an array. */
	void (*value)(struct data_walk *walk, const struct data_field *field,
		      const u8 *bytes, size_t size);
	/* These optional calls enclose a struct or an array, even if the walk fails in it. */
	void (*open)(struct data_walk *walk, const char *name, bool is_array);
	void (*close)(struct data_walk *walk, bool is_array);
};

enum data_flaw {
	DATA_FLAW_NONE,
	/* These let the walk go on. */
	DATA_FLAW_IMPLAUSIBLE,
	DATA_FLAW_UNKNOWN_ID,
	DATA_FLAW_SURPLUS,
	/* These end it. */
	DATA_FLAW_OVERRUN,
	DATA_FLAW_UNTERMINATED,
	DATA_FLAW_NO_EVENT,
	/* Only the walker sees this one. It leaves the rest of a sample unknown. */
	DATA_FLAW_TOO_NEW,
};

/* Which rows of data_layout__sample apply to one sample_type. A mask has a bit for each row. */
struct data_sample_plan {
	u64	rows;
	/* These are the leading rows, whose place is the same in every sample. */
	u64	fixed_rows;
	/* Of those, these are the rows whose value has to be read. */
	u64	read_rows;
	size_t	fixed_size;
	u8	offsets[64];
};

struct data_walk {
	const struct data_recording	*recording;
	const struct data_visitor	*visitor;
	/* The bytes are not in the host's order. */
	bool				foreign;

	/* What the last walk found */
	const struct data_event		*event;
	/* A mask of enum data_unknown */
	unsigned int			unknown;
	/* The bytes that no field accounts for */
	size_t				surplus;
	enum data_flaw			flaw;
	const char			*flawed_field;
	u64				flawed_value;
	/* After a record, DATA_VAR_TIME and DATA_VAR_ID are its own, or 0. */
	u64				vars[DATA_VAR_MAX];

	/*
	 * The rest is the walker's own. It is not hidden, because the loop over all
	 * records embeds a walk, copies it for trials, and has its steps inlined.
	 */
	const struct data_event		*planned_event;
	struct data_sample_plan		plan;
	const u8			*pos;
	const u8			*end;
};

/*
 * Prepare @walk for bytes that are in the other byte order if @foreign is set. @visitor
 * may be NULL, and so may @recording if no record is to be walked. A walk that is used
 * again is faster than a new one.
 */
void data_walk__init(struct data_walk *walk, const struct data_recording *recording,
		     bool foreign, const struct data_visitor *visitor);

/*
 * Walk the @size bytes at @bytes by the table @fields. Returns -EINVAL if they don't
 * fit it. Otherwise it returns 0, which may still leave a lesser flaw in walk->flaw.
 */
int data_walk__fields(struct data_walk *walk, const struct data_field *fields,
		      const void *bytes, size_t size);

/* Walk a perf_event_attr of @size bytes. Returns as data_walk__fields() does. */
int data_walk__attr(struct data_walk *walk, const void *attr, size_t size);

/* Walk the contents of @feature. Returns as data_walk__fields() does. */
int data_walk__feature(struct data_walk *walk, u64 feature, const void *bytes, size_t size);

/*
 * Walk @record, all of whose header.size bytes must be there. The visitor sees what
 * follows the header. Returns as data_walk__fields() does.
 */
int data_walk__record(struct data_walk *walk, const void *record);

/*
 * Walk @record, and return whether it is exact: of a known type, with no flaw, no byte
 * to spare and no unknown header bit. This tells records from garbage. A newer perf's
 * sound record may not be exact.
 */
bool data_walk__is_exact_record(struct data_walk *walk, const void *record);

/* Return whether the record that was just walked is an MMAP2 without prot and flags. */
static inline bool data_walk__is_short_mmap2(const struct data_walk *walk)
{
	return walk->vars[DATA_VAR_EARLY_PATH];
}

/* Return the register ABI bits that left the rest of the last sample unknown, or 0. */
u64 data_walk__unknown_abi(const struct data_walk *walk);

/* Say what walk->flaw is, as the end of a sentence. Returns @text. */
const char *data_walk__explain(const struct data_walk *walk, char *text, size_t size);

/* Return the integer of @size bytes at @bytes, which are in the byte order of the walk. */
u64 data_walk__int(const struct data_walk *walk, const u8 *bytes, size_t size);

/* Return the C bitfield of @width bits that is declared @first bits into @bytes. */
u64 data_bitfield__get(const u8 *bytes, unsigned int first, unsigned int width, bool big_endian);

#endif /* __PERF_DATA_FORMAT_WALK_H */
