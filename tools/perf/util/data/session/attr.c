// SPDX-License-Identifier: GPL-2.0
#include "attr.h"

#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/string.h>

#ifdef HAVE_LIBTRACEEVENT
#include <event-parse.h>
#endif

#include "util/debug.h"
#include "util/session.h"
#include "problems.h"

static int refuse_bits(const char *input, const char *field, u64 bits)
{
	pr_err("%s: an event has unknown %s bit %d (%#" PRIx64
	       "), so its samples cannot be parsed; use a newer perf\n",
	       input, field, __builtin_ctzll(bits), bits);
	return -EOPNOTSUPP;
}

/*
 * New sample fields have been put before and between the old ones, not only
 * after them, so an unknown one leaves the place of all others in doubt.
 */
static int check_sample_layout(const struct perf_event_attr *attr, const char *input)
{
	u64 sample_type = attr->sample_type & ~((u64)PERF_SAMPLE_MAX - 1);
	u64 read_format = attr->read_format & ~((u64)PERF_FORMAT_MAX - 1);

	if (sample_type)
		return refuse_bits(input, "sample_type", sample_type);

	if (read_format && (attr->sample_type & PERF_SAMPLE_READ))
		return refuse_bits(input, "read_format", read_format);

	return 0;
}

static bool has_unknown_bits(const struct perf_event_attr *attr)
{
	return attr->__reserved_1 || attr->__reserved_2 || attr->__reserved_3 ||
	       attr->read_format >= PERF_FORMAT_MAX ||
	       ((attr->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
		attr->branch_sample_type >= PERF_SAMPLE_BRANCH_MAX);
}

/**
 * recorded_attr__copy - copy an attr in, by the size that it was recorded with
 * @attr: gets the fields that this perf knows, zero where they weren't recorded;
 *        its size stays the recorded one, which may be more than sizeof(*attr)
 * @room: the number of bytes at @recorded that the attr may take
 * @session: names the input in messages; may be NULL
 *
 * Return: 0, -EBADMSG if the recorded size is impossible, or -EOPNOTSUPP, with
 * a message, if the event's samples would be misread.
 */
int recorded_attr__copy(struct perf_event_attr *attr, const void *recorded, size_t room,
			bool needs_swap, const struct perf_session *session)
{
	const char *input = session ? perf_session__input_name(session) : "input";
	size_t known;
	u32 size;

	if (room < PERF_ATTR_SIZE_VER0)
		return -EBADMSG;

	memcpy(&size, recorded + offsetof(struct perf_event_attr, size), sizeof(size));
	if (needs_swap)
		size = bswap_32(size);

	/* As for the kernel, 0 means the first ABI. */
	size = size ?: PERF_ATTR_SIZE_VER0;
	if (size < PERF_ATTR_SIZE_VER0 || size > room)
		return -EBADMSG;

	known = min_t(size_t, size, sizeof(*attr));
	memset(attr, 0, sizeof(*attr));
	memcpy(attr, recorded, known);
	if (needs_swap)
		perf_event__attr_swap(attr);
	attr->size = size;

	if (has_unknown_bits(attr) || memchr_inv(recorded + known, 0, size - known))
		pr_warning_once("%s: ignoring unknown fields in a perf_event_attr of %u bytes, probably from a newer perf\n",
				input, size);

	return check_sample_layout(attr, input);
}

struct config_override {
	char		config[256];
	attr__fprintf_f	print;
	void		*priv;
};

static int print_with_config(FILE *fp, const char *name, const char *value, void *priv)
{
	struct config_override *override = priv;

	return override->print(fp, name, strcmp(name, "config") ? value : override->config,
			       override->priv);
}

/*
 * As perf_event_attr__fprintf(), which names a tracepoint after what has its ID
 * on this machine.  Here the name is that in @session's tracing data, or else
 * @name, which may be NULL.
 */
int recorded_attr__fprintf(FILE *fp, struct perf_event_attr *attr, const char *name,
			   struct perf_session *session __maybe_unused,
			   attr__fprintf_f print, void *priv)
{
	struct config_override override = { .print = print, .priv = priv };

	if (attr->type != PERF_TYPE_TRACEPOINT)
		return perf_event_attr__fprintf(fp, attr, print, priv);

	scnprintf(override.config, sizeof(override.config), "%#" PRIx64 "%s%s%s",
		  (u64)attr->config, name ? " (" : "", name ?: "", name ? ")" : "");
#ifdef HAVE_LIBTRACEEVENT
	if (session && session->tevent.pevent) {
		struct tep_event *event = tep_find_event(session->tevent.pevent, attr->config);

		if (event)
			scnprintf(override.config, sizeof(override.config), "%#" PRIx64 " (%s:%s)",
				  (u64)attr->config, event->system, event->name);
	}
#endif
	return perf_event_attr__fprintf(fp, attr, print_with_config, &override);
}
