// SPDX-License-Identifier: GPL-2.0
#include "file.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#ifdef HAVE_LIBDW_SUPPORT
#include <dwarf.h>
#include <elfutils/libdw.h>
#endif
#include <internal/lib.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>
#include <symbol/kallsyms.h>

#include "clock.h"
#include "lookup.h"
#include "util/env.h"
#include "util/shortage.h"
#include "util/symbol.h"

#ifdef HAVE_LIBELF_SUPPORT
/* Both kinds of link start with a file name. Return a copy, and put what follows into @rest. */
static char *read_link(Elf_Scn *scn, size_t align, const u8 **rest, size_t *size)
{
	Elf_Data *data = elf_getdata(scn, NULL);
	size_t len;

	if (!data || !data->d_buf)
		return NULL;
	len = round_up(strnlen(data->d_buf, data->d_size) + 1, align);
	if (len + align > data->d_size)
		return NULL;
	*rest = data->d_buf + len;
	*size = data->d_size - len;
	return strdup(data->d_buf);
}

/*
 * DWARF 5 has .debug_sup in place of .gnu_debugaltlink: a version, whether this is the alt
 * file, its name, and a checksum with a length before it. That serves as its build ID.
 */
static void read_supplement(struct binary_file *file, Elf_Scn *scn)
{
	Elf_Data *data = elf_getdata(scn, NULL);
	const u8 *bytes = data ? data->d_buf : NULL;
	size_t at;

	if (!bytes || data->d_size < 3)
		return;
	at = 3 + strnlen((const char *)bytes + 3, data->d_size - 3) + 1;
	if (at >= data->d_size || !bytes[at] ||
	    bytes[at] > min_t(size_t, data->d_size - at - 1, 127))
		return;

	build_id__init(bytes[2] ? &file->bid : &file->alt_bid, bytes + at + 1, bytes[at]);
	if (!bytes[2])
		file->altlink = strdup((const char *)bytes + 3);
}

static bool is_debug_section(const char *name, const char *kind)
{
	name += strstarts(name, ".z") ? 2 : strstarts(name, ".");
	return !strcmp(name, kind);
}

static void read_section(struct binary_file *file, Elf_Scn *scn, const char *name)
{
	const u8 *rest;
	size_t size;

	file->has_dwarf |= is_debug_section(name, "debug_info");
	file->has_lines |= is_debug_section(name, "debug_line");
	file->has_debug_frame |= is_debug_section(name, "debug_frame");
	file->has_eh_frame |= !strcmp(name, ".eh_frame");
	file->has_split_units |= is_debug_section(name, "debug_info.dwo");
	file->is_dwarf_package |= is_debug_section(name, "debug_cu_index");
	file->is_go |= !strcmp(name, ".go.buildinfo");
	file->has_minidebuginfo |= !strcmp(name, ".gnu_debugdata");

	if (!strcmp(name, ".gnu_debuglink") && !file->debuglink) {
		file->debuglink = read_link(scn, sizeof(u32), &rest, &size);
		if (file->debuglink)
			file->debuglink_crc = file->is_big_endian ? get_unaligned_be32(rest) :
								    get_unaligned_le32(rest);
	} else if (!strcmp(name, ".gnu_debugaltlink") && !file->altlink) {
		file->altlink = read_link(scn, 1, &rest, &size);
		if (file->altlink)
			build_id__init(&file->alt_bid, rest, size);
	} else if (!strcmp(name, ".debug_sup") && !file->altlink) {
		read_supplement(file, scn);
	}
}

static void read_sections(struct binary_file *file, Elf *elf)
{
	bool code_removed = false, loads = false;
	Elf_Scn *scn = NULL;
	GElf_Ehdr ehdr;
	size_t names;

	if (!gelf_getehdr(elf, &ehdr))
		return;
	file->is_elf = true;
	file->is_big_endian = ehdr.e_ident[EI_DATA] == ELFDATA2MSB;
	file->e_machine = ehdr.e_machine;
	if (elf_getshdrstrndx(elf, &names) || !elf_nextscn(elf, NULL))
		return;

	while ((scn = elf_nextscn(elf, scn))) {
		const char *name;
		GElf_Shdr shdr;

		if (!gelf_getshdr(scn, &shdr))
			continue;
		name = elf_strptr(elf, names, shdr.sh_name) ?: "";

		if (!strcmp(name, ".init.text") && ehdr.e_type != ET_REL)
			file->is_vmlinux = true;
		if (shdr.sh_type == SHT_NOBITS) {
			code_removed |= !strcmp(name, ".text");
			continue;
		}
		if (shdr.sh_type != SHT_NOTE && (shdr.sh_flags & SHF_ALLOC))
			loads = true;
		if (shdr.sh_type == SHT_SYMTAB && shdr.sh_entsize)
			file->nr_symbols = shdr.sh_size / shdr.sh_entsize;
		read_section(file, scn, name);
	}
	file->has_code = loads && !code_removed;
	/* An alt file loads nothing, and may hold only the strings of the DWARF. */
	if (!loads && !code_removed)
		file->has_dwarf = true;
}

/* A .dwo file has no build ID. The ID of its unit, which the program has too, serves as one. */
static void read_unit_id(struct binary_file *file __maybe_unused, struct Elf *elf __maybe_unused)
{
#ifdef HAVE_LIBDW_SUPPORT
	struct Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	Dwarf_CU *unit = NULL;
	u8 type;
	u64 id;

	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, &type, NULL, NULL)) {
		if (type == DW_UT_split_compile &&
		    !dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &id, NULL, NULL))
			file->bid = split_unit__build_id(id);
	}
	dwarf_end(dwarf);
#endif
}

static void read_contents(struct binary_file *file, int fd)
{
	Elf *elf;

	symbol__elf_init();
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (elf)
		read_sections(file, elf);
	if (file->has_split_units && !file->is_dwarf_package)
		read_unit_id(file, elf);
	elf_end(elf);
}
#else
static void read_contents(struct binary_file *file __maybe_unused, int fd __maybe_unused)
{
}
#endif

static void read_inode(struct binary_file *file, int fd)
{
	/* The request is declared with a long, but file systems store an int. */
	u32 generation[2] = { 0, 0 };
	struct statfs fs;
	struct statx stx;

	if (!ioctl(fd, FS_IOC_GETVERSION, generation))
		file->generation = generation[0];
	if (!fstatfs(fd, &fs))
		file->hides_device = (u32)fs.f_type == OVERLAYFS_SUPER_MAGIC ||
				     (u32)fs.f_type == BTRFS_SUPER_MAGIC;

	file->born = timespec__ns(file->st.st_ctim);
	if (!statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &stx) && (stx.stx_mask & STATX_BTIME))
		file->born = (u64)stx.stx_btime.tv_sec * NSEC_PER_SEC + stx.stx_btime.tv_nsec;
}

struct binary_file *binary_file__inspect(const char *path, enum file_site site)
{
	struct binary_file *file;
	struct stat st;
	int fd;

	/* A recording can name a device or a FIFO, which must not be opened. */
	if (stat(path, &st))
		return NULL;
	if (!S_ISREG(st.st_mode)) {
		errno = S_ISDIR(st.st_mode) ? EISDIR : ENOEXEC;
		return NULL;
	}

	file = zalloc(sizeof(*file) + strlen(path) + 1);
	fd = file ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
	if (fd < 0) {
		shortage__note(errno, path);
		free(file);
		return NULL;
	}

	strcpy(file->path, path);
	file->site = site;
	file->st = st;
	file->has_code = true;
	read_inode(file, fd);
	read_contents(file, fd);
	close(fd);
	if (!file->bid.size &&
	    (filename__read_build_id(path, &file->bid) <= 0 || !build_id__is_defined(&file->bid)))
		file->bid.size = 0;
	return file;
}

void binary_file__delete(struct binary_file *file)
{
	if (!file)
		return;
	free(file->debuglink);
	free(file->altlink);
	free(file);
}

bool binary_file__is(const struct binary_file *file, const struct stat *st)
{
	if (!file || file->st.st_dev != st->st_dev || file->st.st_ino != st->st_ino)
		return false;
	/* A runtime keeps adding to its JIT map, which leaves the earlier lines as they are. */
	if (!file->is_elf && st->st_size > file->st.st_size)
		return true;
	return file->st.st_size == st->st_size &&
	       timespec__ns(file->st.st_mtim) == timespec__ns(st->st_mtim);
}

bool binary_file__is_still(const struct binary_file *file, const struct stat *st)
{
	/* Each client of debuginfod renames its own download over that of the others. */
	return binary_file__is(file, st) ||
	       (file->site == FILE_SITE__SERVER && st->st_size == file->st.st_size &&
		filename__has_build_id(file->path, &file->bid));
}

static bool is_unchanged(const struct binary_file *file, int fd)
{
	struct stat st;

	return !fstat(fd, &st) && binary_file__is_still(file, &st);
}

int binary_file__open(const struct binary_file *file)
{
	int fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0) {
		shortage__note(errno, file->path);
		return -errno;
	}
	if (is_unchanged(file, fd))
		return fd;
	close(fd);
	return -ESTALE;
}

/* Unlike copyfile(), this keeps the cause of a failure. */
int binary_file__copy(const struct binary_file *file, int to)
{
	int err = 0, from = binary_file__open(file);
	char buf[64 * 1024];
	ssize_t len;

	if (from < 0)
		return from;
	while (!err && (len = read(from, buf, sizeof(buf)))) {
		if (len < 0 || writen(to, buf, len) < 0)
			err = -errno;
	}
	if (!err && !is_unchanged(file, from))
		err = -ESTALE;
	close(from);
	return err;
}

int binary_file__copy_jit_map(const struct binary_file *file, int to)
{
	struct stat st;

	if (lstat(file->path, &st) || !binary_file__is(file, &st))
		return -ELOOP;
	return binary_file__copy(file, to);
}

bool binary_file__starts_with(const struct binary_file *file, const struct binary_file *start)
{
	int a = binary_file__open(start), b = binary_file__open(file);
	char of_a[16 * 1024], of_b[sizeof(of_a)];
	ssize_t len;

	do {
		len = read(a, of_a, sizeof(of_a));
	} while (len > 0 && readn(b, of_b, len) == len && !memcmp(of_a, of_b, len));

	if (a >= 0)
		close(a);
	if (b >= 0)
		close(b);
	return !len;
}

static int stop_at_address(void *arg __maybe_unused, const char *name __maybe_unused, char type,
			   u64 start)
{
	return start && kallsyms__is_function(type);
}

bool kallsyms__shows_addresses(const char *kallsyms)
{
	return kallsyms__parse(kallsyms, NULL, stop_at_address) > 0;
}

struct build_id split_unit__build_id(u64 id)
{
	struct build_id bid = { .size = sizeof(id) };

	put_unaligned_be64(id, bid.data);
	return bid;
}

u16 arch__e_machine(const char *arch)
{
	struct perf_env env = { .arch = (char *)arch, .kernel_is_64_bit = -1 };

	return *arch ? perf_env__e_machine_nocache(&env, /*e_flags=*/NULL) : EM_NONE;
}

bool binary_file__better_program(const struct binary_file *a, const struct binary_file *b)
{
	if (!b)
		return true;
	/* perf reads one file for a kernel, so there the names come before the code. */
	if (a->is_vmlinux && !a->nr_symbols != !b->nr_symbols)
		return a->nr_symbols;
	if (a->has_code != b->has_code)
		return a->has_code;
	if (!a->nr_symbols != !b->nr_symbols)
		return a->nr_symbols;
	if (a->has_dwarf != b->has_dwarf)
		return a->has_dwarf;
	if (a->nr_symbols != b->nr_symbols)
		return a->nr_symbols > b->nr_symbols;
	return a->has_minidebuginfo && !b->has_minidebuginfo;
}

bool binary_file__adds_debuginfo(const struct binary_file *a, const struct binary_file *b)
{
	if (!b)
		return a->has_dwarf || a->nr_symbols;
	return (a->has_dwarf && !b->has_dwarf) || a->nr_symbols > b->nr_symbols;
}

bool binary_file__better_debuginfo(const struct binary_file *a, const struct binary_file *b)
{
	if (!b)
		return true;
	if (a->has_dwarf != b->has_dwarf)
		return a->has_dwarf;
	return a->nr_symbols > b->nr_symbols;
}
