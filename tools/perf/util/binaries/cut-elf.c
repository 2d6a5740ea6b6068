// SPDX-License-Identifier: GPL-2.0
#include "cut-elf.h"

#include <gelf.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/string.h>

/*
 * The headers are edited in libelf's copy of the old file, and written one by one.
 * elf_update() would not do: it fills the file up to the offset of each empty section.
 */
struct cut {
	Elf		*elf;
	GElf_Ehdr	ehdr;
	bool		is_32_bit;
	size_t		section_names;
	int		to;
	/* The size of the new file so far, and the error of writing it */
	u64		end;
	int		err;
	/* Where the new symbols and their names are */
	u64		symbols, names;
	size_t		nr_symbols, nr_local;
};

static bool put(struct cut *cut, const void *bytes, size_t size, u64 offset)
{
	if (lseek(cut->to, offset, SEEK_SET) < 0 || writen(cut->to, bytes, size) < 0)
		cut->err = -errno;
	return !cut->err;
}

/* Write @header as number @index of the table at @table, in the byte order of the file. */
static bool put_header(struct cut *cut, Elf_Type type, void *header, u64 table, size_t index)
{
	size_t size = gelf_fsize(cut->elf, type, 1, EV_CURRENT);
	GElf_Ehdr largest;
	Elf_Data from = {
		.d_buf = header, .d_type = type, .d_size = size, .d_version = EV_CURRENT,
	};
	Elf_Data to = { .d_buf = &largest, .d_size = sizeof(largest), .d_version = EV_CURRENT };

	return header && gelf_xlatetof(cut->elf, &to, &from, cut->ehdr.e_ident[EI_DATA]) &&
	       put(cut, &largest, size, table + index * size);
}

static bool copy_contents(struct cut *cut, Elf_Scn *section, GElf_Shdr *shdr)
{
	Elf_Data *data = elf_rawdata(section, NULL);

	if (!data)
		return false;
	shdr->sh_offset = PERF_ALIGN(cut->end, sizeof(u64));
	cut->end = shdr->sh_offset + data->d_size;
	return put(cut, data->d_buf, data->d_size, shdr->sh_offset);
}

static bool put_section_header(struct cut *cut, Elf_Scn *section, GElf_Shdr *shdr)
{
	return gelf_update_shdr(section, shdr) &&
	       put_header(cut, ELF_T_SHDR, cut->is_32_bit ? (void *)elf32_getshdr(section) :
							    (void *)elf64_getshdr(section),
			  cut->ehdr.e_shoff, elf_ndxscn(section));
}

/*
 * Every section keeps its number, which symbols refer to. One that was loaded keeps
 * its address and its offset too: perf finds a sample's symbol by way of the offset.
 */
static bool copy_section(struct cut *cut, size_t index)
{
	Elf_Scn *section = elf_getscn(cut->elf, index);
	const char *name;
	GElf_Shdr shdr;

	if (!gelf_getshdr(section, &shdr))
		return false;

	name = elf_strptr(cut->elf, cut->section_names, shdr.sh_name) ?: "";
	/* A linker script may put the ID into a note of any name. */
	if ((shdr.sh_type == SHT_NOTE && (shdr.sh_flags & SHF_ALLOC)) ||
	    !strcmp(name, ".note.gnu.build-id")) {
		if (!copy_contents(cut, section, &shdr))
			return false;
	} else if (shdr.sh_flags & SHF_ALLOC) {
		shdr.sh_type = SHT_NOBITS;
		/* For these, perf would make up symbols or look for more. */
		if (strstr(name, "plt") || strstarts(name, ".dyn") || !strcmp(name, ".opd"))
			shdr.sh_name = 0;
	} else if (index && index != cut->section_names) {
		memset(&shdr, 0, sizeof(shdr));
	}
	return put_section_header(cut, section, &shdr);
}

/* Only a segment that is loaded says something without its contents. */
static bool copy_segment(struct cut *cut, size_t index)
{
	GElf_Phdr phdr;

	if (!gelf_getphdr(cut->elf, index, &phdr))
		return false;
	if (phdr.p_type != PT_LOAD)
		memset(&phdr, 0, sizeof(phdr));
	return gelf_update_phdr(cut->elf, index, &phdr) &&
	       put_header(cut, ELF_T_PHDR,
			  cut->is_32_bit ? (void *)&elf32_getphdr(cut->elf)[index] :
					   (void *)&elf64_getphdr(cut->elf)[index],
			  cut->ehdr.e_phoff, index);
}

/* Return the offset of a new table of @nr headers. */
static u64 add_table(struct cut *cut, Elf_Type type, size_t nr)
{
	u64 offset = PERF_ALIGN(cut->end, sizeof(u64));

	cut->end = offset + gelf_fsize(cut->elf, type, nr, EV_CURRENT);
	return nr ? offset : 0;
}

/* Add @name to the string table at the end of the file, and return its offset there. */
static u32 add_name(struct cut *cut, const char *name)
{
	u64 at = cut->end;

	cut->end += strlen(name) + 1;
	put(cut, name, cut->end - at, at);
	return at - cut->names;
}

/* Undo what perf does to a symbol's value: it goes by the segment, or else by the section. */
static u64 address_of(struct cut *cut, u64 offset, size_t *index)
{
	bool has_address = false;
	u64 address = 0;
	GElf_Phdr phdr;
	GElf_Shdr shdr;

	for (int i = 0; gelf_getphdr(cut->elf, i, &phdr); i++) {
		u64 within = offset - phdr.p_offset;

		if (phdr.p_type == PT_LOAD &&
		    within < (has_address ? phdr.p_filesz : phdr.p_memsz)) {
			address = phdr.p_vaddr + within;
			has_address = true;
		}
	}

	*index = SHN_UNDEF;
	for (size_t i = 1; gelf_getshdr(elf_getscn(cut->elf, i), &shdr); i++) {
		u64 within = has_address ? address - shdr.sh_addr : offset - shdr.sh_offset;

		if (!(shdr.sh_flags & SHF_ALLOC) || (shdr.sh_flags & SHF_TLS))
			continue;
		/* A symbol that is in no section is as well off in any. */
		if (!*index || within < shdr.sh_size)
			*index = i;
		if (within < shdr.sh_size)
			return shdr.sh_addr + within;
	}
	return address;
}

#define SYMBOL(name, address, range, section) {						\
	.st_name = name, .st_value = address, .st_size = (range)->end - (range)->start,	\
	.st_info = GELF_ST_INFO((range)->is_local ? STB_LOCAL : STB_GLOBAL, STT_FUNC),	\
	.st_shndx = section,								\
}

static bool add_symbol(struct cut *cut, const struct named_range *range)
{
	size_t section;
	u64 address = address_of(cut, range->start, &section);
	u32 name = add_name(cut, range->name);
	Elf32_Sym narrow = SYMBOL(name, address, range, section);
	Elf64_Sym wide = SYMBOL(name, address, range, section);

	return put_header(cut, ELF_T_SYM, cut->is_32_bit ? (void *)&narrow : (void *)&wide,
			  cut->symbols, cut->nr_symbols++);
}

#define SYMTAB_HEADER(cut, name, sym_type) {						\
	.sh_name = name, .sh_type = SHT_SYMTAB, .sh_offset = (cut)->symbols,		\
	.sh_size = (cut)->nr_symbols * sizeof(sym_type), .sh_entsize = sizeof(sym_type),	\
	.sh_link = (cut)->section_names, .sh_info = (cut)->nr_local,			\
	.sh_addralign = sizeof(u32),							\
}

static bool put_symtab_header(struct cut *cut, u32 name)
{
	Elf32_Shdr narrow = SYMTAB_HEADER(cut, name, Elf32_Sym);
	Elf64_Shdr wide = SYMTAB_HEADER(cut, name, Elf64_Sym);

	return put_header(cut, ELF_T_SHDR, cut->is_32_bit ? (void *)&narrow : (void *)&wide,
			  cut->ehdr.e_shoff, cut->ehdr.e_shnum++);
}

/* Its names go after those of the sections, which it has to add to anyway. */
static bool add_symtab(struct cut *cut, const struct named_range *symbols, size_t nr)
{
	Elf_Scn *section = elf_getscn(cut->elf, cut->section_names);
	GElf_Shdr shdr;
	u32 name;

	cut->symbols = add_table(cut, ELF_T_SYM, nr + 1);
	cut->nr_symbols = cut->nr_local = 1;
	if (!gelf_getshdr(section, &shdr) || !copy_contents(cut, section, &shdr))
		return false;

	cut->names = shdr.sh_offset;
	name = add_name(cut, ".symtab");
	/* The local symbols have to come first. */
	for (size_t i = 0; i < 2 * nr; i++) {
		if (symbols[i % nr].is_local == (i < nr) && !add_symbol(cut, &symbols[i % nr]))
			return false;
		if (i < nr)
			cut->nr_local = cut->nr_symbols;
	}
	shdr.sh_size = cut->end - cut->names;
	return put_section_header(cut, section, &shdr) && put_symtab_header(cut, name);
}

static bool copy_all(struct cut *cut, const struct named_range *symbols, size_t nr)
{
	size_t nr_segments, nr_sections;
	bool ok = true;

	if (!gelf_getehdr(cut->elf, &cut->ehdr) || elf_getphdrnum(cut->elf, &nr_segments) ||
	    elf_getshdrnum(cut->elf, &nr_sections) ||
	    elf_getshdrstrndx(cut->elf, &cut->section_names))
		return false;

	cut->is_32_bit = gelf_getclass(cut->elf) == ELFCLASS32;
	add_table(cut, ELF_T_EHDR, 1);
	cut->ehdr.e_phoff = add_table(cut, ELF_T_PHDR, nr_segments);
	cut->ehdr.e_shoff = add_table(cut, ELF_T_SHDR, nr_sections + 1);

	for (size_t i = 0; i < nr_segments && ok; i++)
		ok = copy_segment(cut, i);
	for (size_t i = 0; i < nr_sections && ok; i++)
		ok = copy_section(cut, i);
	ok = ok && add_symtab(cut, symbols, nr);

	return ok && gelf_update_ehdr(cut->elf, &cut->ehdr) &&
	       put_header(cut, ELF_T_EHDR, cut->is_32_bit ? (void *)elf32_getehdr(cut->elf) :
							    (void *)elf64_getehdr(cut->elf), 0, 0);
}

int elf__cut_to_names(int from, int to, const struct named_range *symbols, size_t nr)
{
	struct cut cut = { .elf = elf_begin(from, ELF_C_READ, NULL), .to = to };

	if (!copy_all(&cut, symbols, nr) && !cut.err)
		cut.err = -ENOEXEC;
	elf_end(cut.elf);
	return cut.err;
}
