// SPDX-License-Identifier: GPL-2.0
#include "bundle.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/path.h"

bool folder__is_bundle(const char *folder)
{
	char ids[PATH_MAX];
	struct stat st;

	if (!folder)
		return false;
	path__join(ids, sizeof(ids), folder, BUNDLE_IDS);
	return !stat(ids, &st) && S_ISDIR(st.st_mode);
}

bool bundle__has(const char *folder, const char *name)
{
	char path[PATH_MAX];

	path__join(path, sizeof(path), folder, name);
	return *folder && !access(path, F_OK);
}
