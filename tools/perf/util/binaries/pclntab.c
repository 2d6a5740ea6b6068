// SPDX-License-Identifier: GPL-2.0
#include "pclntab.h"

#include <errno.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>

#include "util/shortage.h"

/* The words of runtime.moduledata. A slice has three: its address, length and capacity. */
enum {
	MODULE_HEADER	= 0,
	MODULE_NAMES	= 1,
	MODULE_UNITS	= 4,
	MODULE_FILES	= 7,
	MODULE_VALUES	= 10,
	MODULE_RECORDS	= 13,
	MODULE_INDEX	= 16,
	MODULE_MAX_PC	= 21,
	MODULE_TEXT	= 22,
	MODULE_WORDS	= 41,
};

/* The offsets in a function's record, runtime._func */
enum {
	RECORD_NAME		= 4,
	RECORD_FILES		= 20,
	RECORD_LINES		= 24,
	RECORD_NR_TABLES	= 28,
	RECORD_UNIT		= 32,
};

/* Which of its tables gives the inlined call at an address, and which of its data lists those */
#define TABLE_OF_CALLS	2
#define DATA_OF_CALLS	3

static const struct layout {
	u32	magic;
	/* The word of moduledata that the offsets of a function's data start from */
	u8	module_data;
	/* The last byte of a record is the number of its data. */
	u8	record_size;
	/* Of runtime.inlinedCall: its size, and the offsets of its name and of its caller's pc */
	u8	call_size, call_name, call_parent;
} layouts[] = {
	{ 0xfffffff0, 38, 40, 20, 12, 16 },	/* Go 1.18 and 1.19 */
	{ 0xfffffff1, 40, 44, 16, 4, 8 },	/* Go 1.20 and later */
};

struct bytes {
	const u8	*start;
	size_t		size;
};

struct pclntab {
	Elf			*elf;
	struct bytes		file;
	bool			is_big_endian;
	size_t			word_size;

	const struct layout	*layout;
	/* The size that all instructions are a multiple of */
	u8			quantum;
	size_t			nr_functions;
	struct bytes		names, units, files, values, records, data;
	u64			text, text_offset;
};

static struct bytes bytes__from(struct bytes bytes, u64 offset)
{
	if (offset >= bytes.size)
		return (struct bytes) {};
	return (struct bytes) { bytes.start + offset, bytes.size - offset };
}

/* All reads go through this and the next two. What is out of bounds reads as 0. */
static u32 get_u32(const struct pclntab *table, struct bytes bytes, u64 offset)
{
	bytes = bytes__from(bytes, offset);
	if (bytes.size < sizeof(u32))
		return 0;
	return table->is_big_endian ? get_unaligned_be32(bytes.start) :
				      get_unaligned_le32(bytes.start);
}

static u8 get_u8(struct bytes bytes, u64 offset)
{
	return offset < bytes.size ? bytes.start[offset] : 0;
}

/* Returns NULL unless a string starts at @offset. */
static const char *get_string(struct bytes bytes, u64 offset)
{
	struct bytes rest = bytes__from(bytes, offset);

	if (!get_u8(rest, 0) || get_u8(bytes, offset - 1) || !memchr(rest.start, 0, rest.size))
		return NULL;
	return (const char *)rest.start;
}

static u64 get_word(const struct pclntab *table, struct bytes bytes, size_t index)
{
	u64 first = get_u32(table, bytes, index * table->word_size), second;

	if (table->word_size == sizeof(u32))
		return first;
	second = get_u32(table, bytes, index * table->word_size + sizeof(u32));
	return table->is_big_endian ? first << 32 | second : second << 32 | first;
}

/* Return the rest of the segment that has @address. */
static struct bytes bytes_at(const struct pclntab *table, u64 address)
{
	GElf_Phdr phdr;

	for (int i = 0; gelf_getphdr(table->elf, i, &phdr); i++) {
		if (phdr.p_type == PT_LOAD && address - phdr.p_vaddr < phdr.p_filesz)
			return bytes__from(table->file, phdr.p_offset + address - phdr.p_vaddr);
	}
	return (struct bytes) {};
}

/* In a PIE, some linkers leave a pointer to its relocation. */
static u64 get_pointer(const struct pclntab *table, u64 module, size_t index)
{
	u64 value = get_word(table, bytes_at(table, module), index);
	Elf_Scn *scn = NULL;
	GElf_Shdr shdr;
	GElf_Rela rela;

	while (!value && (scn = elf_nextscn(table->elf, scn)) && gelf_getshdr(scn, &shdr)) {
		Elf_Data *data = shdr.sh_type == SHT_RELA ? elf_getdata(scn, NULL) : NULL;

		for (int i = 0; data && gelf_getrela(data, i, &rela); i++) {
			if (rela.r_offset == module + index * table->word_size)
				return rela.r_addend;
		}
	}
	return value;
}

static struct bytes get_slice(const struct pclntab *table, u64 module, size_t index,
			      size_t item_size)
{
	struct bytes bytes = bytes_at(table, get_pointer(table, module, index));
	u64 nr = get_word(table, bytes_at(table, module), index + 1);

	bytes.size = min_t(u64, bytes.size, nr * item_size);
	return bytes;
}

/* The records start with an index: for each function, its start and the offset of its record. */
static u32 start_of(const struct pclntab *table, size_t function)
{
	return get_u32(table, table->records, 8 * (u64)function);
}

static struct bytes record_of(const struct pclntab *table, size_t function)
{
	return bytes__from(table->records, get_u32(table, table->records, 8 * (u64)function + 4));
}

static bool find_text(struct pclntab *table)
{
	Elf_Scn *scn = NULL;
	GElf_Shdr shdr;

	while ((scn = elf_nextscn(table->elf, scn)) && gelf_getshdr(scn, &shdr)) {
		if ((shdr.sh_flags & SHF_EXECINSTR) && table->text - shdr.sh_addr < shdr.sh_size) {
			table->text_offset = table->text - shdr.sh_addr + shdr.sh_offset;
			return true;
		}
	}
	return false;
}

/* Returns false if no moduledata is at the address @module. */
static bool read_module(struct pclntab *table, u64 module)
{
	struct bytes header = bytes_at(table, get_pointer(table, module, MODULE_HEADER));

	table->layout = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		if (get_u32(table, header, 0) == layouts[i].magic)
			table->layout = &layouts[i];
	}
	if (!table->layout || get_u8(header, 7) != table->word_size)
		return false;

	table->quantum = get_u8(header, 6);
	table->nr_functions = get_word(table, bytes__from(header, 8), 0);
	table->names = get_slice(table, module, MODULE_NAMES, 1);
	table->units = get_slice(table, module, MODULE_UNITS, sizeof(u32));
	table->files = get_slice(table, module, MODULE_FILES, 1);
	table->values = get_slice(table, module, MODULE_VALUES, 1);
	table->records = get_slice(table, module, MODULE_RECORDS, 1);
	table->data = bytes_at(table, get_pointer(table, module, table->layout->module_data));
	table->text = get_pointer(table, module, MODULE_TEXT);

	/* The ends differ if a linker has pulled the code apart, or if the layout is a new one. */
	return table->nr_functions < table->records.size / 8 && find_text(table) &&
	       table->text + start_of(table, table->nr_functions) ==
	       get_pointer(table, module, MODULE_MAX_PC);
}

static bool starts_with_full_slices(const struct pclntab *table, struct bytes words)
{
	for (int slice = MODULE_NAMES; slice <= MODULE_INDEX; slice += 3) {
		u64 length = get_word(table, words, slice + 1);

		if (!length || length != get_word(table, words, slice + 2))
			return false;
	}
	return get_word(table, words, MODULE_RECORDS + 1) >
	       get_word(table, words, MODULE_INDEX + 1);
}

/*
 * An external linker merges the table into another section, and since Go 1.26 the table
 * does not say where the code starts. The runtime's moduledata leads to both.
 */
static bool find_module(struct pclntab *table)
{
	Elf_Scn *scn = NULL;
	GElf_Shdr shdr;
	size_t names;

	if (elf_getshdrstrndx(table->elf, &names))
		return false;

	while ((scn = elf_nextscn(table->elf, scn)) && gelf_getshdr(scn, &shdr)) {
		const char *name = elf_strptr(table->elf, names, shdr.sh_name) ?: "";
		struct bytes words = bytes__from(table->file, shdr.sh_offset);

		if (shdr.sh_type != SHT_PROGBITS ||
		    (strcmp(name, ".go.module") && strcmp(name, ".noptrdata")))
			continue;
		words.size = min_t(u64, words.size, shdr.sh_size);
		for (u64 at = 0; at + MODULE_WORDS * table->word_size <= words.size;
		     at += table->word_size) {
			if (starts_with_full_slices(table, bytes__from(words, at)) &&
			    read_module(table, shdr.sh_addr + at))
				return true;
		}
	}
	return false;
}

struct pclntab *pclntab__new(int fd)
{
	struct pclntab *table;
	GElf_Ehdr ehdr;

	errno = 0;
	table = zalloc(sizeof(*table));
	if (table)
		table->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (table && gelf_getehdr(table->elf, &ehdr)) {
		table->file.start = (const u8 *)elf_rawfile(table->elf, &table->file.size);
		table->is_big_endian = ehdr.e_ident[EI_DATA] == ELFDATA2MSB;
		table->word_size = ehdr.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
		if (table->file.start && find_module(table) && !elf_cntl(table->elf, ELF_C_FDDONE))
			return table;
	}
	shortage__note(errno, "the table of a Go program");
	pclntab__delete(table);
	return NULL;
}

void pclntab__delete(struct pclntab *table)
{
	if (table)
		elf_end(table->elf);
	free(table);
}

static u32 take_varint(struct bytes *bytes)
{
	u32 value = 0;
	u8 byte = 0x80;

	for (int shift = 0; shift < 32 && (byte & 0x80); shift += 7) {
		byte = get_u8(*bytes, 0);
		*bytes = bytes__from(*bytes, 1);
		value |= (u32)(byte & 0x7f) << shift;
	}
	return value;
}

/*
 * A table of values is a list of steps: a signed change of the value, and for how much
 * code the new one holds. Return the value at @pc, which counts from the start of the
 * function, or -1 if there is none. @end gets the end of the last step that was read.
 */
static s32 walk_values(const struct pclntab *table, u32 offset, u64 pc, u64 *end)
{
	struct bytes steps = bytes__from(table->values, offset);
	u32 value = -1;

	*end = 0;
	for (bool is_first = true; offset; is_first = false) {
		u32 change = take_varint(&steps);

		if (!change && !is_first)
			break;
		value += change & 1 ? ~(change >> 1) : change >> 1;
		*end += (u64)take_varint(&steps) * table->quantum;
		if (pc < *end)
			return value;
	}
	return -1;
}

static s32 value_at(const struct pclntab *table, u32 offset, u64 pc)
{
	u64 end;

	return walk_values(table, offset, pc, &end);
}

int pclntab__visit_functions(const struct pclntab *table, go_function_fn_t fn, void *arg)
{
	int ret = 0;

	for (size_t i = 0; i < table->nr_functions && !ret; i++) {
		u32 start = start_of(table, i), next = start_of(table, i + 1);
		struct bytes record = record_of(table, i);
		struct go_function function = {
			.name	 = get_string(table->names, get_u32(table, record, RECORD_NAME)),
			.address = table->text + start,
			.offset	 = table->text_offset + start,
		};

		if (!function.name || next <= start)
			continue;
		/* Padding, or code that is not Go's, may follow it. */
		walk_values(table, get_u32(table, record, RECORD_FILES), UINT64_MAX,
			    &function.size);
		if (!function.size || function.size > next - start)
			function.size = next - start;
		ret = fn(&function, arg);
	}
	return ret;
}

/* Return the runtime.inlinedCall of the code at @pc, which is empty if that is not inlined. */
static struct bytes inlined_call(const struct pclntab *table, struct bytes record, u64 pc)
{
	const struct layout *layout = table->layout;
	struct bytes offsets = bytes__from(record, layout->record_size);
	u64 nr_tables = get_u32(table, record, RECORD_NR_TABLES);
	u32 calls = get_u32(table, offsets, 4 * (nr_tables + DATA_OF_CALLS));
	s32 index = -1;

	if (nr_tables > TABLE_OF_CALLS && get_u8(record, layout->record_size - 1) > DATA_OF_CALLS &&
	    calls != UINT32_MAX)
		index = value_at(table, get_u32(table, offsets, 4 * TABLE_OF_CALLS), pc);
	if (index < 0)
		return (struct bytes) {};
	return bytes__from(table->data, calls + (u64)index * layout->call_size);
}

size_t pclntab__frames_at(const struct pclntab *table, u64 address, struct go_frame *frames,
			  size_t max_frames)
{
	size_t low = 0, high = table->nr_functions;
	u64 pc = address - table->text;
	struct bytes record;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (start_of(table, middle) <= pc)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return 0;
	record = record_of(table, low - 1);
	pc -= start_of(table, low - 1);

	for (size_t nr = 0; nr < max_frames; nr++) {
		s32 file = value_at(table, get_u32(table, record, RECORD_FILES), pc);
		s32 line = value_at(table, get_u32(table, record, RECORD_LINES), pc);
		u64 in_unit = get_u32(table, record, RECORD_UNIT) + (u64)file;
		u32 file_name = get_u32(table, table->units, 4 * in_unit);
		struct bytes call = inlined_call(table, record, pc);
		u32 name = call.size ? get_u32(table, call, table->layout->call_name) :
				       get_u32(table, record, RECORD_NAME);

		frames[nr] = (struct go_frame) {
			.function = get_string(table->names, name),
			.file	  = get_string(table->files, file_name),
			.line	  = line,
		};
		if (file < 0 || line < 0 || !frames[nr].function || !frames[nr].file)
			return 0;
		if (!call.size)
			return nr + 1;
		pc = get_u32(table, call, table->layout->call_parent);
	}
	return 0;
}
