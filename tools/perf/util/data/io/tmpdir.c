// SPDX-License-Identifier: GPL-2.0
#include "tmpdir.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>

char *tmpdir__template(char path[PATH_MAX], const char *prefix)
{
	const char *wanted = getenv("TMPDIR"), *dir = "/tmp";
	char absolute[PATH_MAX];

	/* A path that does not start with a slash is not taken for that of a binary. */
	if (access(dir, W_OK) && realpath(wanted && *wanted ? wanted : ".", absolute))
		dir = strcmp(absolute, "/") ? absolute : "";
	scnprintf(path, PATH_MAX, "%s/%sXXXXXX", dir, prefix);
	return path;
}
