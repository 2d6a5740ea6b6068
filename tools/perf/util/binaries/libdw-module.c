// SPDX-License-Identifier: GPL-2.0
#include "libdw-module.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <unistd.h>
#include <linux/compiler.h>
#include <linux/string.h>

#include "util/shortage.h"

/* While a module is being reported, its userdata is the file. */
int libdw_module__find_elf(struct Dwfl_Module *mod __maybe_unused, void **userdata,
			   const char *name __maybe_unused, Dwarf_Addr base __maybe_unused,
			   char **file_name __maybe_unused, Elf **elf)
{
	*elf = *userdata;
	*userdata = NULL;
	return -1;
}

/* Returns false if @elf has no segments. */
static bool get_range(Elf *elf, Dwarf_Addr *start, Dwarf_Addr *end)
{
	bool found = false;
	GElf_Phdr phdr;

	for (int i = 0; gelf_getphdr(elf, i, &phdr); i++) {
		if (phdr.p_type != PT_LOAD)
			continue;
		/* libdw takes the module's bias from this address. */
		if (!found)
			*start = *end = phdr.p_vaddr & -phdr.p_align;
		if (phdr.p_vaddr + phdr.p_memsz > *end)
			*end = phdr.p_vaddr + phdr.p_memsz;
		found = true;
	}
	return found;
}

/* libdw unpacks and lays out a kernel module, and closes the descriptor once it has the DWARF. */
static Dwfl_Module *report_unlinked(Dwfl *dwfl, const char *name, int fd, Dwarf_Addr bias)
{
	Dwfl_Module *mod;

	fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0)
		return NULL;

	mod = dwfl_report_elf(dwfl, name, name, fd, bias, /*add_p_vaddr=*/true);
	if (!mod)
		close(fd);
	return mod;
}

/* libdw unpacks every section that it knows. Frames and lines need no variables or macros. */
static void hide_unneeded_sections(Elf *elf)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return;

	while ((section = elf_nextscn(elf, section))) {
		const char *name;
		GElf_Shdr shdr;

		if (!gelf_getshdr(section, &shdr) || !(shdr.sh_flags & SHF_COMPRESSED))
			continue;
		name = elf_strptr(elf, names, shdr.sh_name);
		if (name && (strstarts(name, ".debug_loc") || strstarts(name, ".debug_mac"))) {
			shdr.sh_type = SHT_NOBITS;
			gelf_update_shdr(section, &shdr);
		}
	}
}

static Dwfl_Module *report(Dwfl *dwfl, const char *name, int fd, Dwarf_Addr bias)
{
	Dwarf_Addr start = 0, end = 0;
	Dwfl_Module *mod;
	void **userdata;
	Elf *elf;

	elf_version(EV_CURRENT);
	/* Decompressing a section writes to its header. */
	elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (!get_range(elf, &start, &end)) {
		elf_end(elf);
		return report_unlinked(dwfl, name, fd, bias);
	}

	mod = dwfl_report_module(dwfl, name, start + bias, end + bias);
	if (mod)
		dwfl_module_info(mod, &userdata, NULL, NULL, NULL, NULL, NULL, NULL);
	if (!mod || *userdata) {
		elf_end(elf);
		return NULL;
	}

	hide_unneeded_sections(elf);
	*userdata = elf;
	return dwfl_module_getelf(mod, &bias) ? mod : NULL;
}

Dwfl_Module *libdw_module__report(Dwfl *dwfl, const char *name, int fd, Dwarf_Addr bias)
{
	Dwfl_Module *mod;

	errno = 0;
	mod = report(dwfl, name, fd, bias);
	if (!mod)
		shortage__note(errno, name);
	return mod;
}

void libdw__let_go(Elf *elf, const char *name)
{
	/* If the file could not be mapped, this reads it. */
	errno = 0;
	if (elf_cntl(elf, ELF_C_FDREAD))
		shortage__note(errno, name);
	elf_cntl(elf, ELF_C_FDDONE);
}

void libdw_module__close(Dwfl_Module *mod, int fd)
{
	Dwarf_Addr bias;
	Elf *elf = dwfl_module_getelf(mod, &bias);

	if (elf)
		libdw__let_go(elf, dwfl_module_info(mod, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
	close(fd);
}
