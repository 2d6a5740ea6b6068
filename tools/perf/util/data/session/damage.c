// SPDX-License-Identifier: GPL-2.0
#include "damage.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/list.h>
#include <linux/zalloc.h>

#include "util/data/io/problem.h"
#include "util/debug.h"
#include "util/strbuf.h"

#define MAX_DAMAGE_LINES 5

/* The damage of one recording. It outlives the session, as some commands never delete theirs. */
struct damage {
	struct list_head	node;
	const struct perf_data	*data;
	u64			nr;
	/* A line for each of the first few */
	struct strbuf		lines;
	char			input[];
};

static LIST_HEAD(unreported);
/* Memory ran out, so some damage was printed at once. */
static bool has_unlisted_damage;

static struct damage *find_damage(const struct perf_data *data, const char *input)
{
	struct damage *damage;

	list_for_each_entry(damage, &unreported, node) {
		if (damage->data == data && !strcmp(damage->input, input))
			return damage;
	}

	damage = zalloc(sizeof(*damage) + strlen(input) + 1);
	if (!damage)
		return NULL;

	damage->data = data;
	damage->lines = (struct strbuf)STRBUF_INIT;
	strcpy(damage->input, input);
	list_add_tail(&damage->node, &unreported);
	return damage;
}

void session_damage__add(const struct perf_data *data, const char *input,
			 const struct data_problem *problem)
{
	struct damage *damage = find_damage(data, input);
	char line[2 * PATH_MAX];

	if (!damage) {
		data_problem__print(problem);
		has_unlisted_damage = true;
		return;
	}

	data_problem__format(problem, line, sizeof(line));
	if (++damage->nr <= MAX_DAMAGE_LINES)
		strbuf_addf(&damage->lines, "%s\n", line);
	else
		pr_debug("%s\n", line);
}

bool session_damage__is_noted(void)
{
	return !list_empty(&unreported);
}

static void print_damage(const struct damage *damage)
{
	/* The message follows what was intact. */
	fflush(stdout);
	pr_err("%s", damage->lines.buf);
	if (damage->nr > MAX_DAMAGE_LINES)
		pr_err("... and %" PRIu64 " more (-v lists them)\n", damage->nr - MAX_DAMAGE_LINES);
	data_print_remedy(damage->input);
}

int session_damage__report(const struct perf_data *data)
{
	int err = has_unlisted_damage ? -EBADMSG : 0;
	struct damage *damage, *next;

	has_unlisted_damage = false;
	list_for_each_entry_safe(damage, next, &unreported, node) {
		if (data && damage->data != data)
			continue;

		print_damage(damage);
		list_del(&damage->node);
		strbuf_release(&damage->lines);
		free(damage);
		err = -EBADMSG;
	}
	return err;
}
