// SPDX-License-Identifier: GPL-2.0
#include "judge.h"

#include <elf.h>
#include <libgen.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <linux/string.h>
#ifdef HAVE_ZLIB_SUPPORT
#include <zlib.h>
#endif

#include "binary.h"
#include "file.h"
#include "provenance.h"
#include "util/path.h"
#include "util/strlist.h"
#include "util/symbol_conf.h"
#include "util/util.h"

/* A runtime may begin its JIT map, or its jitdump, this long before the mapping that we see. */
#define JIT_HEAD_START (NSEC_PER_SEC / 2)
/* A runtime may take this long to shut down. That is too short for its pid to come round. */
#define JIT_SHUTDOWN (10ULL * NSEC_PER_SEC)

static struct binary_verdict other_file(const char *reason)
{
	return (struct binary_verdict) { BINARY_OTHER, reason };
}

static struct binary_verdict verified_unless(const char *doubt)
{
	return (struct binary_verdict) { doubt ? BINARY_UNVERIFIED : BINARY_VERIFIED, doubt };
}

bool binary_verdict__accepts(struct binary_verdict verdict)
{
	return verdict.trust == BINARY_VERIFIED ||
	       (verdict.trust == BINARY_UNVERIFIED && symbol_conf.guess_symbols);
}

static struct binary_verdict judge_by_id(const struct build_id *id, const struct binary_file *file)
{
	if (!file->bid.size || !build_id__equal(id, &file->bid))
		return other_file("it does not have the recorded build ID");
	return verified_unless(NULL);
}

static bool has_crc(const struct binary_file *file __maybe_unused, u32 wanted __maybe_unused)
{
#ifdef HAVE_ZLIB_SUPPORT
	int fd = binary_file__open(file);
	Bytef buf[64 * 1024];
	uLong crc = 0;
	ssize_t len;

	if (fd < 0)
		return false;
	while ((len = read(fd, buf, sizeof(buf))) > 0)
		crc = crc32(crc, buf, len);
	close(fd);
	return !len && crc == wanted;
#else
	return false;
#endif
}

static struct binary_verdict judge_debug_file(const struct binary_file *file,
					      const struct binary_file *program)
{
	if (program->bid.size)
		return judge_by_id(&program->bid, file);
	if (!program->debuglink)
		return verified_unless(file->site == FILE_SITE__GIVEN ? NULL :
				       "nothing ties its debug file to it");
	if (!has_crc(file, program->debuglink_crc))
		return other_file("its debug file does not have the checksum of its debuglink");
	return verified_unless(NULL);
}

static bool fits_arch(const struct binary_file *file, const char *arch)
{
	u16 kernel = arch__e_machine(arch);

	if (kernel == EM_NONE || !file->is_elf)
		return true;
	/* ppc64 and ppc64le share an e_machine. */
	if (strstarts(arch, "ppc64") && file->is_big_endian == !strcmp(arch, "ppc64le"))
		return false;

	switch (file->e_machine) {
	case EM_386:
		return kernel == EM_386 || kernel == EM_X86_64;
	case EM_ARM:
		return kernel == EM_ARM || kernel == EM_AARCH64;
	case EM_PPC:
		return kernel == EM_PPC || kernel == EM_PPC64;
	case EM_SPARC:
	case EM_SPARC32PLUS:
		return kernel == EM_SPARC || kernel == EM_SPARCV9;
	default:
		return kernel == file->e_machine;
	}
}

bool binary__process_runs(const struct binary *binary, struct provenance *provenance)
{
	u64 started = process__start_date(binary->place.pid);
	u64 mapped;

	if (!started || !provenance)
		return started;
	if (provenance__why_elsewhere(provenance))
		return false;
	mapped = provenance__date_of(provenance, binary->first_mapped, started);
	return !mapped || started <= provenance__end_date(provenance, started) || started <= mapped;
}

/* A package manager replaces such a file with a new one, and never writes over it. */
static bool path__is_of_system(const char *path)
{
	return strstarts(path, "/lib") || strstarts(path, "/usr/lib") ||
	       strstarts(path, "/usr/bin/");
}

/*
 * Return whether the hard links of @file, which has a build ID, are those of build-id caches.
 * The user's cache may have one under that ID, and under no other. Those of other users are
 * out of sight, and are taken for granted if the file is one of the system's.
 */
static bool is_linked_by_cache(const struct binary *binary, const struct binary_file *file)
{
	char folder[PATH_MAX], path[PATH_MAX], own[SBUILD_ID_SIZE];
	bool as_own = path__is_of_system(binary->place.path), as_other = false;
	struct str_node *entry;
	struct strlist *ids;
	struct stat st;

	path__join(folder, sizeof(folder), buildid_dir, binary->place.path);
	ids = lsdir(folder, lsdir_no_dot_filter);
	if (!ids)
		return as_own;

	build_id__snprintf(&file->bid, own, sizeof(own));
	strlist__for_each_entry(entry, ids) {
		path__join3(path, sizeof(path), folder, entry->s, "elf");
		if (!stat(path, &st) && binary_file__is(file, &st))
			*(strstarts(entry->s, own) ? &as_own : &as_other) = true;
	}
	strlist__delete(ids);
	return as_own && !as_other;
}

/*
 * Return when @file may last have been written. 'cp -p' and package managers set an old mtime,
 * so this goes by the ctime, unless that has moved because the file was deleted or cached.
 */
static u64 changed_date(const struct binary *binary, const struct binary_file *file)
{
	u64 ctime = timespec__ns(file->st.st_ctim), mtime = timespec__ns(file->st.st_mtim);

	if (file->st.st_nlink == 1 || ctime <= mtime)
		return ctime;
	if (!file->st.st_nlink || (file->bid.size && is_linked_by_cache(binary, file)))
		return mtime;
	return ctime;
}

static bool is_other_inode(const struct binary_identity *mapped, const struct binary_file *file)
{
	/* An overlay may put the number of a layer into the upper half. */
	u64 inode = file->hides_device ? (u32)file->st.st_ino : file->st.st_ino;

	/* A rebuilt file often gets the old one's number, but never its generation. */
	return mapped->inode && ((inode != mapped->inode && file->st.st_ino != mapped->inode) ||
				 (mapped->generation && file->generation &&
				  file->generation != (u32)mapped->generation));
}

static bool is_on_mapped_device(const struct binary_identity *mapped,
				const struct binary_file *file)
{
	return file->hides_device || file->st.st_dev == makedev(mapped->major, mapped->minor);
}

static const char *doubt_of_inode(const struct binary *binary, struct provenance *provenance,
				  const struct binary_file *file)
{
	if (is_other_inode(&binary->identity, file))
		return "not the inode that was mapped";
	if (binary->identity.inode && is_on_mapped_device(&binary->identity, file))
		return NULL;

	/* An old kernel records no inode, and a reboot may give a disk another number. */
	if (file->site != FILE_SITE__OTHER_PROCESS &&
	    (!provenance || provenance__is_here(provenance)))
		return NULL;
	return "nothing shows that it was recorded on this machine";
}

/* A file that is overwritten in place keeps its inode. */
static const char *doubt_of_date(const struct binary *binary, struct provenance *provenance,
				 const struct binary_file *file)
{
	u64 mapped = binary->is_jitted ? provenance->file_date :
		     provenance__date_of(provenance, binary->first_mapped, file->born);

	if (!mapped && (binary->is_jitted || !provenance__is_here(provenance)))
		return NULL;
	mapped = mapped ?: process__start_date(binary->place.pid);
	if (!mapped)
		return "the recording does not say when it was made";
	return changed_date(binary, file) > mapped ? "changed since it was mapped" : NULL;
}

static const char *doubt_of_program(const struct binary *binary, struct provenance *provenance,
				    const struct binary_file *file)
{
	if (binary->guest_root && binary->kind == BINARY_KIND__PROGRAM)
		return "it is a guest's";
	if (!provenance)
		return file->site == FILE_SITE__MAPPING ? NULL : doubt_of_inode(binary, NULL, file);

	return provenance__why_elsewhere(provenance) ?: doubt_of_inode(binary, provenance, file) ?:
	       doubt_of_date(binary, provenance, file);
}

static struct binary_verdict judge_program(const struct binary *binary,
					   struct provenance *provenance,
					   const struct binary_file *file)
{
	bool is_given = file->site == FILE_SITE__GIVEN;
	const char *doubt = is_given ? NULL : doubt_of_program(binary, provenance, file);

	if (file->site == FILE_SITE__PATH && str_ends_with(binary->place.path, " (deleted)"))
		return other_file("the recorded file was deleted");
	if (doubt && (file->site == FILE_SITE__MAPPING || file->site == FILE_SITE__OTHER_PROCESS))
		return other_file(doubt);

	/* Programs can map their code in odd ways, so don't hold this against the very inode. */
	if ((doubt || is_given) && !file__fits_code_range(file->path, &binary->code))
		return other_file("its segments do not fit the recorded mapping");
	return verified_unless(doubt);
}

/* The name of a JIT map has only a pid, which an earlier or a later process may have had. */
static struct binary_verdict judge_jit_map(const struct binary *binary,
					   struct provenance *provenance,
					   const struct binary_file *file)
{
	u64 written = timespec__ns(file->st.st_mtim), began = 0, end;
	bool runs = binary__process_runs(binary, provenance);
	u32 slot = (u32)binary->place.pid % PROVENANCE_PIDS;

	if (provenance && provenance__why_elsewhere(provenance))
		return verified_unless(provenance__why_elsewhere(provenance));

	if (runs)
		began = process__start_date(binary->place.pid);
	else if (provenance && binary->first_mapped && provenance__is_here(provenance))
		began = provenance__date_of(provenance, binary->first_mapped, file->born);
	if (written + JIT_HEAD_START < began)
		return verified_unless("older than its process");

	/* A runtime adds to its map, or writes it on request, for as long as it runs. */
	if (runs || !provenance)
		return verified_unless(NULL);

	end = provenance__end_date(provenance, file->born);
	if (!end && provenance__is_here(provenance))
		return verified_unless("the recording does not say when it was made");

	/* Ctrl-C ends the recording at once, and the recorded command only after that. */
	if (provenance__is_here(provenance) && test_bit(slot, provenance->started) &&
	    !test_bit(slot, provenance->exited))
		end += JIT_SHUTDOWN;
	if (end && changed_date(binary, file) > end)
		return verified_unless("changed since the recording");
	return verified_unless(NULL);
}

/* The kernel and its vdso are not mapped from a file, so only the machine can be compared. */
static struct binary_verdict judge_kernel(const struct binary *binary,
					  struct provenance *provenance,
					  const struct binary_file *file)
{
	bool is_running = binary->kind == BINARY_KIND__VDSO || !file->is_elf ||
			  build_id__is_kernel_at(&file->bid, /*root_dir=*/NULL);

	if (is_running != (!provenance || provenance__is_running_kernel(provenance)) &&
	    (is_running || file->bid.size))
		return other_file("it is of another kernel");
	if (!provenance)
		return verified_unless(NULL);
	return verified_unless(provenance__why_elsewhere(provenance) ?:
			       is_running ? NULL : "the recording does not name its kernel");
}

struct binary_verdict binary__judge(const struct binary *binary, struct provenance *provenance,
				    const struct binary_file *file,
				    const struct binary_file *program)
{
	if (program)
		return judge_debug_file(file, program);

	/* Without its suffix a compressed module shows no ID. The cache has checked it. */
	if (binary->kind == BINARY_KIND__MODULE && file->site == FILE_SITE__CACHE && !file->is_elf)
		return verified_unless(NULL);
	if (binary->identity.id.size)
		return judge_by_id(&binary->identity.id, file);

	if (provenance && !fits_arch(file, provenance->uts.machine))
		return other_file("built for another architecture");
	if (binary->kind == BINARY_KIND__PROGRAM || binary->kind == BINARY_KIND__MODULE)
		return judge_program(binary, provenance, file);

	/* perf record has judged the JIT map that it kept. */
	if (file->site == FILE_SITE__GIVEN || file->site == FILE_SITE__CACHE)
		return verified_unless(NULL);
	if (binary->kind == BINARY_KIND__JIT_MAP)
		return judge_jit_map(binary, provenance, file);
	return judge_kernel(binary, provenance, file);
}

/* Return when a file was last put into the folder of @path, or taken out of it. */
static u64 folder_date(const char *path)
{
	char folder[PATH_MAX];
	struct stat st;

	strlcpy(folder, path, sizeof(folder));
	return stat(dirname(folder), &st) ? 0 : timespec__ns(st.st_mtim);
}

bool binary__was_overtaken(const struct binary *binary, struct provenance *provenance,
			   const struct binary_file *file)
{
	const struct binary_identity *identity = &binary->identity;
	u64 mapped = provenance__date_of(provenance, binary->first_mapped, file->born);
	u64 end = provenance__end_date(provenance, file->born), closed = provenance->file_date;
	u64 written = timespec__ns(file->st.st_mtim), moved = timespec__ns(file->st.st_ctim);

	if (!mapped || binary->is_jitted)
		return false;

	/* Clocks drift and are set, so the date of the recording's own file has to agree. */
	if (!is_other_inode(identity, file))
		return mapped + (closed > end ? closed - end : 0) < written && written <= end;

	if (!is_on_mapped_device(identity, file) || file->born > end)
		return false;
	/* Moving an older file into place sets its ctime. So does a cache's link, but elsewhere. */
	return mapped < file->born ||
	       (mapped < moved && moved <= closed && mapped < folder_date(binary->place.path));
}

/* The jitdump of a later run needs no verdict: all of its code comes after the last sample. */
struct binary_verdict jitdump__judge(u64 announced, u64 first_record)
{
	if (announced != UINT64_MAX && first_record + JIT_HEAD_START < announced)
		return other_file("it is of an earlier run");
	return verified_unless(NULL);
}
