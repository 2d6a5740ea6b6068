// SPDX-License-Identifier: GPL-2.0
#include "inject-local.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <internal/lib.h>

#include "build-id.h"
#include "dso.h"
#include "host-match.h"
#include "namespaces.h"
#include "symbol.h"
#include "util.h"
#include "vdso.h"

static bool read_file_id(const struct inject_origin *origin, const char *path, struct build_id *id)
{
	struct build_id found = { .size = 0, };

	if (filename__read_build_id(path, &found) <= 0 || !filename__fits_arch(path, origin->arch))
		return false;
	*id = found;
	return true;
}

/* The process may still be running, in a container or a chroot. */
static void read_mapped_id(const struct inject_origin *origin, const char *path, pid_t pid,
			   struct build_id *id)
{
	struct nsinfo *nsi = pid > 0 ? nsinfo__new(pid) : NULL;
	struct nscookie cookie;

	nsinfo__mountns_enter(nsi, &cookie);
	if (!read_file_id(origin, path, id) && nsi) {
		char *in_root = filename_with_chroot(nsinfo__pid(nsi), path);

		if (in_root)
			read_file_id(origin, in_root, id);
		free(in_root);
	}
	nsinfo__mountns_exit(&cookie);
	nsinfo__put(nsi);
}

/* Once a recording names its vdso by ID, readers look for that only in the cache. */
static void read_and_cache_vdso(const struct inject_origin *origin, unsigned long address,
				struct build_id *id)
{
	const ElfW(Ehdr) * image = (void *)address;
	char path[PATH_MAX], text[SBUILD_ID_SIZE];
	int fd;

	snprintf(path, sizeof(path), "%s/perf-vdso.so-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	fd = image ? mkstemp(path) : -1;
	if (fd < 0)
		return;

	if (writen(fd, image, image->e_shoff + image->e_shnum * image->e_shentsize) > 0 &&
	    read_file_id(origin, path, id)) {
		build_id__snprintf(id, text, sizeof(text));
		if (!build_id_cache__cached(text))
			build_id_cache__add_s(text, path, /*nsi=*/NULL, /*is_kallsyms=*/false,
					      /*is_vdso=*/true);
	}
	unlink(path);
	close(fd);
}

void inject_local__read_id(const struct inject_origin *origin, const char *name, bool in_kernel,
			   pid_t pid, struct build_id *id)
{
	/* A recording that names no kernel may be of any. */
	bool is_of_this_kernel = (origin->release || origin->kernel_id) &&
		is_running_kernel(origin->arch, origin->release, origin->kernel_id);
	char notes[PATH_MAX];

	if (name[0] == '/') {
		/* Here, another machine's pid is that of some other process. */
		read_mapped_id(origin, name, is_of_this_kernel ? pid : 0, id);
		return;
	}

	if (name[0] != '[' || !is_of_this_kernel)
		return;

	if (is_vdso_map(name)) {
		read_and_cache_vdso(origin, getauxval(AT_SYSINFO_EHDR), id);
	} else if (!strcmp(name, DSO__NAME_KALLSYMS)) {
		sysfs__read_build_id("/sys/kernel/notes", id);
	} else if (in_kernel) {
		snprintf(notes, sizeof(notes), "/sys/module/%.*s/notes/.note.gnu.build-id",
			 (int)strcspn(name + 1, "]/"), name + 1);
		sysfs__read_build_id(notes, id);
	}
}
