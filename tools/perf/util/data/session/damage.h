/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Damage does not stop a session, so a command shows all that is intact. The damage
 * is noted meanwhile, and perf names it and fails when the command has ended.
 */
#ifndef __PERF_DATA_SESSION_DAMAGE_H
#define __PERF_DATA_SESSION_DAMAGE_H

#include <stdbool.h>

struct data_problem;
struct perf_data;

/* Note @problem, which is an error in the recording @data, which the user calls @input. */
void session_damage__add(const struct perf_data *data, const char *input,
			 const struct data_problem *problem);

/* Return whether damage has been noted, and is yet to be reported. */
bool session_damage__is_noted(void);

/*
 * Print the damage that has been noted in @data, or in any recording if that is NULL,
 * with its remedy. Returns -EBADMSG if there was any, and otherwise 0.
 */
int session_damage__report(const struct perf_data *data);

#endif /* __PERF_DATA_SESSION_DAMAGE_H */
