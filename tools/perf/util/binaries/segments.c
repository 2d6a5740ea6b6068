// SPDX-License-Identifier: GPL-2.0
#include "segments.h"

#include <fcntl.h>
#include <unistd.h>

#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

void code_range__add(struct code_range *range, u64 pgoff, u64 len)
{
	/* The kernel maps whole pages. Other mappings are made up, as for a jitdump. */
	if (!len || (pgoff | len) % SZ_4K || pgoff + len < pgoff)
		return;

	range->start = range->end ? min(range->start, pgoff) : pgoff;
	range->end = max(range->end, pgoff + len);
}

#ifdef HAVE_LIBELF_SUPPORT
#include <gelf.h>

static bool elf__fits_code_range(Elf *elf, const struct code_range *range)
{
	bool has_code = false, covers_code = false;
	bool starts_well = false, ends_well = false;
	u64 page = SZ_64K;
	GElf_Phdr phdr;

	/* Recordings do not give the page size, so allow for the largest possible. */
	while ((range->start | range->end) & (page - 1))
		page /= 2;

	for (int i = 0; gelf_getphdr(elf, i, &phdr); i++) {
		u64 start, end;

		if (phdr.p_type != PT_LOAD)
			continue;

		start = round_down(phdr.p_offset, page);
		end = round_up(phdr.p_offset + phdr.p_filesz, page);
		starts_well |= range->start == start;
		ends_well |= range->end == end;
		if (!(phdr.p_flags & PF_X))
			continue;

		/* A debug file keeps the segments, but not their place or contents. */
		if (phdr.p_filesz < phdr.p_memsz && !(phdr.p_flags & PF_W))
			return true;
		has_code = true;
		covers_code |= range->start <= start && end <= range->end;
	}

	/* Loaders first map the whole image from its start, and may reserve more than that. */
	return !has_code || (covers_code && (!range->start || (starts_well && ends_well)));
}

bool file__fits_code_range(const char *path, const struct code_range *range)
{
	bool fits;
	Elf *elf;
	int fd;

	if (!range->end)
		return true;

	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return true;

	elf = elf_begin(fd, ELF_C_READ, NULL);
	fits = !elf || elf__fits_code_range(elf, range);
	elf_end(elf);
	close(fd);
	return fits;
}
#else
bool file__fits_code_range(const char *path __maybe_unused,
			   const struct code_range *range __maybe_unused)
{
	return true;
}
#endif
