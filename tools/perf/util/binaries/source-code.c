// SPDX-License-Identifier: GPL-2.0
#include "source-code.h"

#include <dwarf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <elfutils/libdwfl.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "bundle.h"
#include "clock.h"
#include "collect.h"
#include "finder.h"
#include "need.h"
#include "provenance.h"
#include "util/data/archive/sandbox.h"
#include "util/data/io/text.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/md5.h"
#include "util/path.h"
#include "util/strlist.h"
#include "util/symbol.h"

#define MAX_SOURCE_SIZE	SZ_64M
#define NOBODY		((uid_t)-1)

struct gatherer {
	struct binary_collector	*collector;
	struct binary_need	*need;
	bool			from_here;
	/* The entry with the binary's source in the input, and in the new bundle */
	char			from[PATH_MAX], to[PATH_MAX];
	/* Of the binary. The owner is NOBODY if all that is left of it is a copy. */
	uid_t			owner;
	gid_t			group;
	u64			built;
	struct strlist		*seen;
	/* The header of the unit's line table if that has checksums, or NULL */
	const u8		*checksums;
	size_t			checksums_size;
	unsigned int		nr_left_out;
};

/* R_OK and X_OK are also the bits of a mode that hold for others. */
static bool owner_may(const struct gatherer *gatherer, const struct stat *st, mode_t other_bit)
{
	if (!gatherer->owner)
		return true;
	if (st->st_uid == gatherer->owner)
		return st->st_mode & (other_bit << 6);
	return st->st_mode & (st->st_gid == gatherer->group ? other_bit << 3 : other_bit);
}

/* This goes by the file that is open, since a link on its path may have changed. */
static bool owner_may_read(const struct gatherer *gatherer, int fd, const struct stat *file)
{
	char link[32], path[PATH_MAX], *slash;
	struct stat st;

	scnprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (!owner_may(gatherer, file, R_OK) || !realpath(link, path))
		return false;
	while ((slash = strrchr(path, '/')) && slash > path) {
		*slash = '\0';
		if (stat(path, &st) || !owner_may(gatherer, &st, X_OK))
			return false;
	}
	return true;
}

static const char *why_changed(const struct gatherer *gatherer, const struct stat *st,
			       const void *text)
{
	u8 digest[MD5_SIZE];

	if (!gatherer->checksums)
		return timespec__ns(st->st_mtim) > gatherer->built ? "it is newer than the binary" :
								      NULL;
	md5(text, st->st_size, digest);
	if (memmem(gatherer->checksums, gatherer->checksums_size, digest, sizeof(digest)))
		return NULL;
	return "its checksum is not the one that the compiler saw";
}

/* Read the file @path into @text, which the caller frees. Returns why not, or NULL. */
static const char *read_source(const struct gatherer *gatherer, const char *path, bool is_bundled,
			       char **text, struct stat *st)
{
	/* To open a device or a FIFO may have an effect. */
	int fd = is_regular_file(path) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
	const char *why = NULL;

	if (fd < 0)
		return "there is no such regular file that can be read";
	if (fstat(fd, st) || !S_ISREG(st->st_mode) || st->st_size > MAX_SOURCE_SIZE)
		why = "it is no regular file of at most 64 MiB";
	else if (!is_bundled && !owner_may_read(gatherer, fd, st))
		why = "the binary's owner could not read it";

	*text = why ? NULL : malloc(st->st_size + 1);
	if (!why && (!*text || readn(fd, *text, st->st_size) != st->st_size))
		why = "it can't be read to its end";
	close(fd);
	return why ?: is_bundled ? NULL : why_changed(gatherer, st, *text);
}

/* objdump opens the path as the debug info spells it, so each folder on the way must exist. */
static int make_way(const struct gatherer *gatherer, const char *path, char name[PATH_MAX])
{
	size_t len = strlcpy(name, gatherer->to, PATH_MAX), top = len, size;
	int err = 0;

	for (; !err && *path; path += size + (path[size] == '/')) {
		size = strcspn(path, "/");
		if (size == 2 && strstarts(path, "..") && len > top) {
			err = data_sandbox__add_folder(gatherer->collector->folder, name);
			len = strrchr(name, '/') - name;
			name[len] = '\0';
		} else if (size && strncmp(path, "..", size)) {
			len += scnprintf(name + len, PATH_MAX - len, "/%.*s", (int)size, path);
		}
	}
	return err;
}

static int put_source(struct gatherer *gatherer, const char *path, const char *text, size_t size)
{
	struct data_sandbox *folder = gatherer->collector->folder;
	char name[PATH_MAX], copy[PATH_MAX];
	int err = make_way(gatherer, path, name);
	int fd = err ?: data_sandbox__add_file(folder, name, copy);

	if (fd < 0)
		return fd;
	err = fchmod(fd, 0644) || writen(fd, text, size) < 0 ? -errno : 0;
	close(fd);
	return err;
}

static int take_source(struct gatherer *gatherer, const char *path)
{
	const char *bundle = gatherer->collector->finder->bundle, *why = "";
	char bundled[PATH_MAX], top[PATH_MAX], *text = NULL;
	struct stat st;
	int err = 0;

	scnprintf(top, sizeof(top), "%s/%s/", bundle, gatherer->from);
	path__join(bundled, sizeof(bundled), top, path);
	if (path[0] != '/') {
		why = "the debug info has only a relative path for it";
	} else {
		char *found = *bundle ? realpath(bundled, NULL) : NULL;

		if (found && strstarts(found, top))
			why = read_source(gatherer, found, /*is_bundled=*/true, &text, &st);
		else if (gatherer->from_here)
			why = read_source(gatherer, path, /*is_bundled=*/false, &text, &st);
		free(found);
	}

	if (!why)
		err = put_source(gatherer, path, text, st.st_size);
	/* The first tells the cause, which is most often that of all. */
	if (why && gatherer->from_here && (!gatherer->nr_left_out++ || verbose > 0)) {
		fputs("Warning: left out ", stderr);
		data_fputs(path, stderr);
		fprintf(stderr, ": %s\n", why);
	}
	free(text);
	return err;
}

static Elf_Data *line_section(Dwarf *dwarf)
{
	Elf *elf = dwarf_getelf(dwarf);
	Elf_Scn *section = NULL;
	GElf_Shdr shdr;
	size_t names;

	while (!elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &shdr)) {
		if (!strcmp(elf_strptr(elf, names, shdr.sh_name) ?: "", ".debug_line"))
			return elf_getdata(section, NULL);
	}
	return NULL;
}

/*
 * libdw has no call for the checksums. A table that has them describes each file as a path,
 * a folder and an MD5, and a file is unchanged if its MD5 is anywhere in the table.
 */
static void find_checksums(struct gatherer *gatherer, Dwarf_Die *unit)
{
	static const u8 md5_column[] = { DW_LNCT_MD5, DW_FORM_data16 };
	Dwarf *dwarf = dwarf_cu_getdwarf(unit->cu);
	Elf_Data *section = line_section(dwarf);
	Dwarf_Off start, end;
	Dwarf_Attribute attr;
	const u8 *table, *column;
	Dwarf_CU *cu = NULL;

	gatherer->checksums = NULL;
	if (!section || dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attr), &start) ||
	    dwarf_next_lines(dwarf, start, &end, &cu, NULL, NULL, NULL, NULL) ||
	    end > section->d_size)
		return;

	table = section->d_buf + start;
	column = memmem(table, end - start, md5_column, sizeof(md5_column));
	if (column && column - table >= 4 && column[-4] == DW_LNCT_path &&
	    column[-2] == DW_LNCT_directory_index) {
		gatherer->checksums = table;
		gatherer->checksums_size = end - start;
	}
}

static int take_line(struct gatherer *gatherer, Dwarf_Die *unit, Dwarf_Line *line)
{
	const char *name = dwarf_linesrc(line, NULL, NULL), *folder;
	Dwarf_Attribute attr;
	char path[PATH_MAX];
	int err;

	if (!name)
		return 0;
	folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attr));
	path__join(path, sizeof(path), name[0] == '/' ? "" : folder ?: "", name);

	err = strlist__add(gatherer->seen, path);
	return err ? (err == -EEXIST ? 0 : err) : take_source(gatherer, path);
}

static int take_function(struct gatherer *gatherer, Dwarf_Die *unit, u64 start, u64 end)
{
	Dwarf_Lines *lines;
	Dwarf_Addr address;
	size_t nr;
	int err = 0;

	if (dwarf_haspc(unit, start) <= 0 || dwarf_getsrclines(unit, &lines, &nr))
		return 0;
	find_checksums(gatherer, unit);
	for (size_t i = 0; !err && i < nr; i++) {
		Dwarf_Line *line = dwarf_onesrcline(lines, i);

		if (!dwarf_lineaddr(line, &address) && address >= start && address < end)
			err = take_line(gatherer, unit, line);
	}
	return err;
}

/* A copy in a cache or a bundle has the owner and the date of whoever made it. */
static void look_at_original(struct gatherer *gatherer, const struct binary_file *used)
{
	const struct provenance *provenance = gatherer->collector->finder->provenance;
	struct binary_file *file = binary_file__inspect(gatherer->need->binary.place.path,
							FILE_SITE__PATH);
	bool is_original = file && (binary_file__is(used, &file->st) ||
				    (used->bid.size && build_id__equal(&file->bid, &used->bid)));

	gatherer->owner = is_original ? file->st.st_uid : NOBODY;
	gatherer->group = is_original ? file->st.st_gid : NOBODY;
	gatherer->built = min(timespec__ns((is_original ? file : used)->st.st_mtim),
			      provenance->reference.date ?: provenance->file_date);
	binary_file__delete(file);
}

/* objdump looks for a debug file in .build-id below its working folder. */
static int link_debug_file(const struct gatherer *gatherer, const struct binary_file *debug)
{
	struct binary_collector *collector = gatherer->collector;
	char id[SBUILD_ID_SIZE], name[PATH_MAX], path[PATH_MAX], target[PATH_MAX];
	int fd;

	build_id__snprintf(&debug->bid, id, sizeof(id));
	scnprintf(name, sizeof(name), "%s/.build-id/%.2s/%s.debug", gatherer->to, id, id + 2);
	scnprintf(target, sizeof(target), "%s/.build-id/%.2s/%s/debug", collector->cache,
		  id, id + 2);
	if (!realpath(target, path))
		return 0;
	scnprintf(target, sizeof(target), "../../../..%s", path + strlen(collector->cache));

	fd = data_sandbox__add_file(collector->folder, name, path);
	if (fd < 0)
		return fd;
	close(fd);
	return unlink(path) || symlink(target, path) ? -errno : 0;
}

int source_code__collect(struct binary_collector *collector, struct binary_need *need,
			 bool from_here)
{
	struct gatherer gatherer = { .collector = collector, .need = need, .from_here = from_here };
	const struct binary_files *files = dso__files(need->dso);
	struct symbol **functions = (void *)need->functions.buf;
	size_t nr = need->functions.len / sizeof(*functions);
	Dwfl *dwfl = nr && binary_files__with_lines(files) ? dso__libdw_dwfl(need->dso) : NULL;
	char bundled_path[PATH_MAX];
	Dwarf_Die *unit = NULL;
	Dwarf_Addr bias;
	int err = 0;

	if (!dwfl)
		return 0;
	gatherer.seen = strlist__new(NULL, NULL);
	if (!gatherer.seen)
		return -ENOMEM;
	look_at_original(&gatherer, files->program ?: files->debug);
	binary_need__bundled_path(need, bundled_path);
	bundle__sources_name(&need->binary.identity.id, need->binary.place.path, gatherer.from);
	bundle__sources_name(&need->binary.identity.id, bundled_path, gatherer.to);

	while (!err && (unit = dwfl_nextcu(dwfl, unit, &bias))) {
		for (size_t i = 0; !err && i < nr; i++) {
			u64 start = map__rip_2objdump(need->map, functions[i]->start) - bias;

			err = take_function(&gatherer, unit, start,
					    start + functions[i]->end - functions[i]->start);
		}
	}
	if (gatherer.nr_left_out > 1 && verbose <= 0)
		fprintf(stderr, "Warning: left out %u more files of that binary, which -v lists\n",
			gatherer.nr_left_out - 1);
	if (!err && files->debug && files->debug->bid.size &&
	    bundle__has(data_sandbox__root(collector->folder), gatherer.to))
		err = link_debug_file(&gatherer, files->debug);
	strlist__delete(gatherer.seen);
	return err;
}
