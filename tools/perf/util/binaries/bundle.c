// SPDX-License-Identifier: GPL-2.0
#include "bundle.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "running.h"
#include "util/build-id.h"
#include "util/md5.h"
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

/* Two builds of a program have two versions of a source file at one path. */
void bundle__sources_name(const struct build_id *id, const char *path, char name[PATH_MAX])
{
	struct build_id of_path = { .size = MD5_SIZE };
	char text[SBUILD_ID_SIZE];

	md5(path, path__len_undeleted(path), of_path.data);
	build_id__snprintf(id->size ? id : &of_path, text, sizeof(text));
	snprintf(name, PATH_MAX, BUNDLE_SOURCES "/%s", text);
}
