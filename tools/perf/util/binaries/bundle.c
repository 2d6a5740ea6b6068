// SPDX-License-Identifier: GPL-2.0
#include "bundle.h"

#include <limits.h>
#include <sys/stat.h>

#include "util/data/io/files.h"
#include "util/debug.h"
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

void bundle__warn_of_binaries(const struct data_files *files)
{
	if (folder__is_bundle(files->folder))
		pr_warning("Warning: %s is a bundle, and the output gets only its recording: to name its samples, unpack the bundle and give the folder to --symfs\n",
			   data_input_name(files->name));
}
