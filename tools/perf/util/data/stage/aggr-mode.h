/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DATA_STAGE_AGGR_MODE_H
#define __PERF_DATA_STAGE_AGGR_MODE_H

struct perf_env;
struct perf_record_stat_config;

int stat_config__current_aggr_mode(const struct perf_record_stat_config *config,
				   const struct perf_env *env, unsigned int recorded);

#endif /* __PERF_DATA_STAGE_AGGR_MODE_H */
