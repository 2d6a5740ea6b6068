// SPDX-License-Identifier: GPL-2.0
#include "walk-steps.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "recording.h"
#include "util/sample.h"

u64 data_walk__int(const struct data_walk *walk, const u8 *bytes, size_t size)
{
	return read_int(walk, bytes, size);
}

u64 data_bitfield__get(const u8 *bytes, unsigned int first, unsigned int width, bool big_endian)
{
	u64 value = 0;

	for (unsigned int i = 0; i < width; i++) {
		unsigned int bit = first + i;

		if (big_endian)
			value = value << 1 | (bytes[bit / 8] >> (7 - bit % 8) & 1);
		else
			value |= (u64)(bytes[bit / 8] >> bit % 8 & 1) << i;
	}
	return value;
}

int data_walk__flaw(struct data_walk *walk, enum data_flaw what, const char *name, u64 value)
{
	if (what > walk->flaw) {
		walk->flaw = what;
		walk->flawed_field = name;
		walk->flawed_value = value;
	}
	return what >= DATA_FLAW_OVERRUN ? -EINVAL : 0;
}

static u64 amount(const struct data_walk *walk, const struct data_amount *amount)
{
	return amount->var ? variable(walk, amount->var) : amount->fixed;
}

void data_walk__surplus(struct data_walk *walk, enum data_unknown what)
{
	static const struct data_field surplus = { .kind = DATA_OPAQUE, .name = "unknown" };

	if (!left(walk))
		return;

	walk->surplus += left(walk);
	if (memchr_inv(walk->pos, 0, left(walk))) {
		walk->unknown |= what ?: DATA_UNKNOWN_TAIL;
		consume(walk, &surplus, left(walk));
	}
	walk->pos = walk->end;
}

static int walk_struct(struct data_walk *walk, const struct data_field *field, size_t size)
{
	bool is_sized = field->size.var || field->size.fixed;
	const u8 *end = walk->end;
	int err;

	if (is_sized)
		walk->end = walk->pos + size;
	if (field->kind == DATA_STRUCT)
		open_scope(walk, field->name, false);

	err = data_walk__table(walk, field->members);
	if (!err && is_sized)
		data_walk__surplus(walk, field->unknown);

	if (field->kind == DATA_STRUCT)
		close_scope(walk, false);
	walk->end = end;
	return err;
}

int data_walk__one(struct data_walk *walk, const struct data_field *field)
{
	u64 size = amount(walk, &field->size);

	if (size > left(walk))
		return data_walk__flaw(walk, DATA_FLAW_OVERRUN, field->name, size);

	switch (field->kind) {
	case DATA_INT:
		return walk_int(walk, field);
	case DATA_STRUCT:
	case DATA_GROUP:
		return walk_struct(walk, field, size);
	case DATA_PEEK:
		if (field->offset + size > left(walk))
			return data_walk__flaw(walk, DATA_FLAW_OVERRUN, field->name,
					       field->offset + size);
		walk->vars[field->sets] = read_int(walk, walk->pos + field->offset, size);
		return 0;
	case DATA_CSTRING:
		size = strnlen((const char *)walk->pos, left(walk)) + 1;
		if (size > left(walk))
			return data_walk__flaw(walk, DATA_FLAW_UNTERMINATED, field->name, 0);
		break;
	case DATA_STRING:
		if (!memchr(walk->pos, '\0', size))
			return data_walk__flaw(walk, DATA_FLAW_UNTERMINATED, field->name, 0);
		break;
	case DATA_OPAQUE:
		/* Zeros are the same in either byte order. */
		if (memchr_inv(walk->pos, 0, size))
			walk->unknown |= field->unknown;
		break;
	default:
		break;
	}
	consume(walk, field, size);
	return 0;
}

int data_walk__array(struct data_walk *walk, const struct data_field *field)
{
	bool fills = field->count.var == DATA_VAR_LEFT;
	u64 count = amount(walk, &field->count);
	/* No element is empty, so a count can't cause more work than there are bytes. */
	size_t least = field->size.fixed ?: 1;
	int err = 0;

	if (fills)
		count = left(walk) / least;
	else if (count > left(walk) || count * least > left(walk))
		return data_walk__flaw(walk, DATA_FLAW_OVERRUN, field->name, count);

	if (field->kind == DATA_INT && !walk->visitor) {
		walk->pos += count * least;
		return 0;
	}

	open_scope(walk, field->name, true);
	/* Less than a u64 after the last struct is padding. */
	while (!err && count-- && (!fills || left(walk) >= sizeof(u64)))
		err = field->kind == DATA_INT ? walk_int(walk, field) : data_walk__one(walk, field);
	close_scope(walk, true);
	return err;
}

int data_walk__table(struct data_walk *walk, const struct data_field *field)
{
	const u8 *start = walk->pos;
	bool may_end = false;

	for (; field->kind != DATA_END; field++) {
		if (field->kind == DATA_MAY_END) {
			may_end = true;
			continue;
		}
		if (!holds(walk, &field->when))
			continue;
		if (may_end && left(walk) < (field->size.fixed ?: sizeof(u64)))
			break;
		if (field->is_placed) {
			if (field->offset > (size_t)(walk->end - start))
				return data_walk__flaw(walk, DATA_FLAW_OVERRUN, field->name,
						       field->offset);
			walk->pos = start + field->offset;
		}
		if (walk_field(walk, field))
			return -EINVAL;
	}
	return 0;
}

void data_walk__init(struct data_walk *walk, const struct data_recording *recording,
		     bool foreign, const struct data_visitor *visitor)
{
	*walk = (struct data_walk) {
		.recording		= recording,
		.visitor		= visitor,
		.foreign		= foreign,
		.vars[DATA_VAR_LEGACY]	= recording && recording->legacy,
	};
}

int data_walk__fields(struct data_walk *walk, const struct data_field *fields,
		      const void *bytes, size_t size)
{
	begin(walk, bytes, size);
	return walk_all(walk, fields, DATA_UNKNOWN_TAIL);
}

int data_walk__attr(struct data_walk *walk, const void *attr, size_t size)
{
	begin(walk, attr, size);
	return walk_all(walk, data_layout__attr, DATA_UNKNOWN_ATTR);
}

int data_walk__unknown(struct data_walk *walk, enum data_unknown what)
{
	static const struct data_field data = { .kind = DATA_OPAQUE, .name = "data" };

	walk->unknown |= what;
	consume(walk, &data, left(walk));
	return 0;
}

int data_walk__rest_as_feature(struct data_walk *walk, u64 feature)
{
	const struct data_layout *layout = data_layout__feature(feature);

	if (!layout)
		return data_walk__unknown(walk, DATA_UNKNOWN_FEATURE);

	/* perf leaves a feature empty if it fails to write it. */
	if (!left(walk))
		return 0;

	walk->unknown |= layout->unknown;
	walk->vars[DATA_VAR_CPU_COUNT] = walk->recording ? walk->recording->nr_cpus : 0;
	return walk_all(walk, layout->fields, DATA_UNKNOWN_TAIL);
}

int data_walk__feature(struct data_walk *walk, u64 feature, const void *bytes, size_t size)
{
	begin(walk, bytes, size);
	return data_walk__rest_as_feature(walk, feature);
}

u64 data_walk__unknown_abi(const struct data_walk *walk)
{
	if (!(walk->unknown & DATA_UNKNOWN_REGS_ABI))
		return 0;
	return walk->vars[DATA_VAR_TAG] & ~REGS_ABI_KNOWN;
}

const char *data_walk__explain(const struct data_walk *walk, char *text, size_t size)
{
	const char *field = walk->flawed_field ?: "last field";
	u64 value = walk->flawed_value;

	switch (walk->flaw) {
	case DATA_FLAW_IMPLAUSIBLE:
		snprintf(text, size, "its %s can't be %" PRIu64, field, value);
		break;
	case DATA_FLAW_UNKNOWN_ID:
		snprintf(text, size, "it belongs to no known event");
		break;
	case DATA_FLAW_SURPLUS:
		snprintf(text, size, "it is %" PRIu64 " bytes longer than its fields", value);
		break;
	case DATA_FLAW_OVERRUN:
		snprintf(text, size, "it is too small: its %s, of length %" PRIu64 ", does not fit",
			 field, value);
		break;
	case DATA_FLAW_UNTERMINATED:
		snprintf(text, size, "its %s has no terminating NUL", field);
		break;
	case DATA_FLAW_NO_EVENT:
		snprintf(text, size, "no event has been described that it could belong to");
		break;
	case DATA_FLAW_TOO_NEW:
	case DATA_FLAW_NONE:
	default:
		snprintf(text, size, "it is sound");
		break;
	}
	return text;
}
