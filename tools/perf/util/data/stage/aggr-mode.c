// SPDX-License-Identifier: GPL-2.0
#include "aggr-mode.h"

#include <stdio.h>
#include <perf/event.h>

#include "util/env.h"
#include "util/stat.h"

/* False if the version was not recorded, as in a stream. */
static bool writer_is_before(const struct perf_env *env, int major, int minor)
{
	int its_major, its_minor;

	if (!env->version || sscanf(env->version, "%d.%d", &its_major, &its_minor) != 2)
		return false;

	return its_major != major ? its_major < major : its_minor < minor;
}

/*
 * STAT_CONFIG holds a value of the writer's enum aggr_mode, which has grown in
 * the middle: by AGGR_DIE in 5.3, AGGR_CACHE in 6.5 and AGGR_CLUSTER in 6.9.
 * Distributions backport these, so the version is the last thing to go by.
 *
 * Return: today's value for @recorded, or -1 if there is none.
 */
int stat_config__current_aggr_mode(const struct perf_record_stat_config *config,
				   const struct perf_env *env, unsigned int recorded)
{
	bool has_die, has_cache = false, has_cluster;

	for (u64 i = 0; i < config->nr; i++)
		has_cache |= config->data[i].tag == PERF_STAT_CONFIG_TERM__AGGR_LEVEL;

	has_die = has_cache || env->nr_sibling_dies || !writer_is_before(env, 5, 3);
	has_cluster = has_cache && (writer_is_before(env, 6, 5) || !writer_is_before(env, 6, 9));

	for (int mode = 0; mode < AGGR_MAX; mode++) {
		if ((mode == AGGR_DIE && !has_die) || (mode == AGGR_CACHE && !has_cache) ||
		    (mode == AGGR_CLUSTER && !has_cluster))
			continue;

		if (!recorded--)
			return mode;
	}
	return -1;
}
