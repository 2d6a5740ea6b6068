// SPDX-License-Identifier: GPL-2.0
/*
 * Only libdw can join a split unit to its skeleton, and it takes no file for that. It opens
 * PROGRAM.dwp, and then the name in the skeleton, in the folder of the program. That serves
 * neither the cache, nor --symfs, nor a bundle. So it is shown a scratch folder as that of
 * the program, where links lead to the files that the finder has chosen.
 */
#include "split-dwarf.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <linux/string.h>
#include <linux/zalloc.h>

#include "finder.h"
#include "libdw-module.h"
#include "util/data/archive/scratch.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/intlist.h"
#include "util/path.h"
#include "util/shortage.h"

#define STAND_IN	"program"
#define DWP_LINK	STAND_IN ".dwp"
/* No name is shorter, so this fits in the place of any. */
#define DWO_LINK	"o"
#define FIRST_WITH_DWP	"0.191"

struct split_dwarf {
	struct dso		*dso;
	Elf			*elf;
	Dwarf			*dwarf;
	struct binary_file	*dwp;
	/* The offsets of the skeletons that libdw has been asked about. It tries each once. */
	struct intlist		*asked;
};

static pthread_mutex_t scratch_lock = PTHREAD_MUTEX_INITIALIZER;
static char scratch[PATH_MAX];

static int open_stand_in(void)
{
	char path[PATH_MAX];
	int err = 0;

	pthread_mutex_lock(&scratch_lock);
	if (!*scratch)
		err = data_scratch__folder(path);
	if (!*scratch && !err)
		strcpy(scratch, path);
	pthread_mutex_unlock(&scratch_lock);
	if (err) {
		pr_warning("Split DWARF needs a temporary folder: %s\n", strerror(-err));
		return -1;
	}
	path__join(path, sizeof(path), scratch, STAND_IN);
	return open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
}

/* Make @name lead to @file, or to nothing if that is NULL. */
static void set_link(const char *name, const struct binary_file *file)
{
	char path[PATH_MAX], cwd[PATH_MAX] = "", target[PATH_MAX];

	path__join(path, sizeof(path), scratch, name);
	unlink(path);
	if (!file || (file->path[0] != '/' && !getcwd(cwd, sizeof(cwd))))
		return;
	path__join(target, sizeof(target), cwd, file->path);
	if (symlink(target, path))
		pr_warning("Can't make the link %s for split DWARF: %m\n", path);
}

bool die_is_skeleton(Dwarf_Die *die)
{
	u8 type;

	return !dwarf_cu_info(die->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) &&
	       type == DW_UT_skeleton;
}

/* Returns false if @skeleton names no file, or does so in the alt file, which is read-only. */
static bool read_skeleton(Dwarf_Die *skeleton, struct split_unit *unit)
{
	Dwarf_Attribute attr;

	unit->folder = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attr)) ?: "";
	if ((!dwarf_attr(skeleton, DW_AT_dwo_name, &attr) &&
	     !dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attr)) ||
	    attr.form == DW_FORM_GNU_strp_alt || attr.form == DW_FORM_strp_sup)
		return false;
	unit->name = dwarf_formstring(&attr);
	return unit->name && *unit->name &&
	       !dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &unit->id, NULL, NULL);
}

static struct binary_file *find_dwo(struct dso *dso, const struct split_unit *unit)
{
	const struct binary binary = dso__binary(dso);

	return binary_finder__find_dwo(machine__finder(dso__machine(dso)), &binary, dso__files(dso),
				       unit);
}

static struct binary_file *find_dwp(struct dso *dso)
{
	const struct binary binary = dso__binary(dso);

	return binary_finder__find_dwp(machine__finder(dso__machine(dso)), &binary,
				       dso__files(dso));
}

struct split_dwarf *split_dwarf__new(struct dso *dso)
{
	const struct binary_file *file = binary_files__with_lines(dso__files(dso));
	int fd = file ? binary_file__open(file) : -1, stand_in = -1;
	struct split_dwarf *split;

	if (fd < 0)
		return NULL;

	errno = 0;
	split = zalloc(sizeof(*split));
	if (split) {
		split->dso = dso;
		split->asked = intlist__new(NULL);
		split->elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	}
	/* With the file in memory, libdw uses the descriptor only to ask for its path. */
	if (split && split->asked && elf_rawfile(split->elf, NULL))
		stand_in = open_stand_in();
	if (stand_in >= 0 && dup3(stand_in, fd, O_CLOEXEC) >= 0)
		split->dwarf = dwarf_begin_elf(split->elf, DWARF_C_READ, NULL);

	if (split && split->dwarf) {
		libdw__let_go(split->elf, file->path);
		split->dwp = find_dwp(dso);
	} else {
		shortage__note(errno, file->path);
		split_dwarf__delete(split);
		split = NULL;
	}
	if (stand_in >= 0)
		close(stand_in);
	close(fd);
	return split;
}

void split_dwarf__delete(struct split_dwarf *split)
{
	if (!split)
		return;
	dwarf_end(split->dwarf);
	elf_end(split->elf);
	binary_file__delete(split->dwp);
	intlist__delete(split->asked);
	free(split);
}

static bool get_split_unit(Dwarf_Die *skeleton, Dwarf_Die *unit)
{
	return !dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, unit, NULL, NULL, NULL) && unit->cu;
}

/* The skeleton's name of the file is changed for a moment, in our private copy of it. */
static bool join(struct split_dwarf *split, Dwarf_Die *skeleton, const struct split_unit *wanted,
		 Dwarf_Die *unit)
{
	struct binary_file *dwo = find_dwo(split->dso, wanted);
	char *name = (char *)wanted->name, saved[sizeof(DWO_LINK)];
	bool is_found;

	pthread_mutex_lock(&scratch_lock);
	set_link(DWP_LINK, split->dwp);
	set_link(DWO_LINK, dwo);
	memcpy(saved, name, sizeof(saved));
	memcpy(name, DWO_LINK, sizeof(saved));
	errno = 0;
	is_found = get_split_unit(skeleton, unit);
	if (!is_found && dwo)
		shortage__note(errno, dwo->path);
	memcpy(name, saved, sizeof(saved));
	pthread_mutex_unlock(&scratch_lock);

	binary_file__delete(dwo);
	return is_found;
}

bool split_dwarf__find_unit(struct split_dwarf *split, Dwarf_Die *skeleton, Dwarf_Die *unit)
{
	Dwarf_Off offset = dwarf_dieoffset(skeleton);
	struct split_unit wanted;
	Dwarf_Die ours;

	if (!split || !dwarf_offdie(split->dwarf, offset, &ours) || !read_skeleton(&ours, &wanted))
		return false;
	if (intlist__has_entry(split->asked, offset))
		return get_split_unit(&ours, unit);
	return !intlist__add(split->asked, offset) && join(split, &ours, &wanted, unit);
}

/* Returns why a section can't be unpacked, or NULL. Every skeleton needs .debug_addr. */
static const char *review_sections(Elf *elf, bool *may_be_split)
{
	bool knows_zstd = false;
	Elf_Scn *scn = NULL;
	GElf_Shdr shdr;
	GElf_Chdr chdr;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &shdr)) {
		const char *name = elf_strptr(elf, names, shdr.sh_name) ?: "";

		*may_be_split |= str_ends_with(name, "debug_addr");
		if (knows_zstd || !gelf_getchdr(scn, &chdr) || chdr.ch_type == ELFCOMPRESS_ZLIB)
			continue;
		knows_zstd = elf_compress(scn, /*type=*/0, /*flags=*/0) >= 0;
		if (!knows_zstd)
			return "this perf's libdw can't read its zstd-compressed DWARF";
	}
	return NULL;
}

static const char *review_units(struct dso *dso, Dwarf *dwarf, split_file_fn_t fn, void *arg)
{
	struct split_dwarf *split = NULL;
	const char *lack = NULL;
	struct split_unit wanted;
	Dwarf_Die skeleton, unit;
	Dwarf_CU *cu = NULL;

	while (!dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &skeleton, NULL)) {
		struct binary_file *dwo;

		if (!skeleton.cu || !die_is_skeleton(&skeleton) ||
		    !read_skeleton(&skeleton, &wanted))
			continue;
		dwo = find_dwo(dso, &wanted);
		if (dwo && fn)
			fn(dwo, arg);
		if (!dwo && !lack) {
			split = split ?: split_dwarf__new(dso);
			if (!split_dwarf__find_unit(split, &skeleton, &unit))
				lack = "a part of its split DWARF is in no .dwo or .dwp file here";
		}
		binary_file__delete(dwo);
	}

	/* Another perf may be able to read it. */
	if (split && split->dwp && fn)
		fn(split->dwp, arg);
	if (lack && split && split->dwp && strverscmp(dwfl_version(NULL), FIRST_WITH_DWP) < 0)
		lack = "this perf's libdw can't read its .dwp file, which takes " FIRST_WITH_DWP;
	split_dwarf__delete(split);
	return lack;
}

const char *dso__review_dwarf(struct dso *dso, split_file_fn_t fn, void *arg)
{
	const struct binary_file *file = binary_files__with_lines(dso__files(dso));
	int fd = file ? binary_file__open(file) : -1;
	bool may_be_split = false;
	Dwarf *dwarf = NULL;
	const char *lack;
	Elf *elf;

	if (fd < 0)
		return NULL;

	elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	lack = review_sections(elf, &may_be_split);
	if (!lack && may_be_split)
		dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	if (dwarf)
		lack = review_units(dso, dwarf, fn, arg);
	dwarf_end(dwarf);
	elf_end(elf);
	close(fd);
	return lack;
}
