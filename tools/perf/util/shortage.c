// SPDX-License-Identifier: GPL-2.0
#include "shortage.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <linux/ctype.h>
#include <linux/string.h>

#include "debug.h"

static int first_err;
static char first_what[PATH_MAX];

void shortage__note(int err, const char *what)
{
	int none = 0;

	err = abs(err);
	if (err != EMFILE && err != ENFILE && err != ENOMEM)
		return;
	if (!__atomic_compare_exchange_n(&first_err, &none, err, /*weak=*/false,
					 __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		return;

	/* A path from a recording must not steer the terminal. */
	for (size_t i = 0; what[i] && i < sizeof(first_what) - 1; i++)
		first_what[i] = iscntrl(what[i]) ? '?' : what[i];
}

int shortage__report(void)
{
	static bool is_printed;
	char sbuf[STRERR_BUFSIZE];

	if (first_err && !is_printed) {
		is_printed = true;
		pr_err("Error: can't read %s: %s. The result is incomplete.%s\n", first_what,
		       str_error_r(first_err, sbuf, sizeof(sbuf)),
		       first_err == EMFILE ? " Raise 'ulimit -n'." : "");
	}
	return -first_err;
}
