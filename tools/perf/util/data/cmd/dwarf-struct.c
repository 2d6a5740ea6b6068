// SPDX-License-Identifier: GPL-2.0
#include "dwarf-struct.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "print.h"
#include "util/debuginfo.h"
#include "util/util.h"

/*
 * These limits are far above any real struct. They stop types that contain themselves,
 * or that double at each level.
 */
#define MAX_DEPTH	(DATA_PRINT_MAX_DEPTH - 2)
#define MAX_ROWS	(1 << 18)
#define MAX_SIZE	(1 << 28)

struct loader {
	struct data_struct	*type;
	const char		*path;
	const char		*name;
	bool			big_endian;
	unsigned int		depth;
	size_t			nr_rows;
};

static int describe(struct loader *loader, Dwarf_Die *declared, struct data_field *field);

static int refuse(const struct loader *loader, const char *why)
{
	return data_fail(-EINVAL, "%s: struct %s: %s", loader->path, loader->name, why);
}

/* Return zeroed room for @count rows and an end marker, which lives as long as the type. */
static void *new_rows(struct loader *loader, size_t count, size_t size)
{
	struct data_struct *type = loader->type;
	void **allocations, *rows;

	loader->nr_rows += count + 1;
	if (loader->nr_rows > MAX_ROWS) {
		refuse(loader, "it has too many members");
		return NULL;
	}

	allocations = reallocarray(type->allocations, type->nr_allocations + 1, sizeof(void *));
	rows = allocations ? calloc(count + 1, size) : NULL;
	type->allocations = allocations ?: type->allocations;
	if (rows)
		allocations[type->nr_allocations++] = rows;
	else
		refuse(loader, strerror(ENOMEM));
	return rows;
}

/* Names are printed as they are, so keep only what an identifier could hold. */
static const char *copy_name(struct loader *loader, const char *name)
{
	char *copy = new_rows(loader, 0, strlen(name) + 1);

	for (size_t i = 0; copy && name[i]; i++)
		copy[i] = name[i] > '"' && name[i] < 0x7f && name[i] != '\\' ? name[i] : '?';
	return copy;
}

static bool get_number(Dwarf_Die *die, unsigned int name, Dwarf_Word *value)
{
	Dwarf_Attribute attr;

	return !dwarf_formudata(dwarf_attr_integrate(die, name, &attr), value);
}

/* Get the type behind all typedefs and qualifiers. A type unit stands in for its stub. */
static bool peel(Dwarf_Die *declared, Dwarf_Die *type)
{
	Dwarf_Attribute attr;

	if (dwarf_peel_type(declared, type))
		return false;
	return !dwarf_attr(type, DW_AT_signature, &attr) || dwarf_formref_die(&attr, type);
}

#define for_each_child(parent, child, status) \
	for (status = dwarf_child(parent, child); !status; status = dwarf_siblingof(child, child))

static size_t count_children(Dwarf_Die *parent)
{
	size_t count = 0;
	Dwarf_Die child;
	int status;

	for_each_child(parent, &child, status)
		count++;
	return count;
}

static bool is_struct(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type;
}

static bool is_signed(Dwarf_Die *type)
{
	Dwarf_Word encoding;

	return get_number(type, DW_AT_encoding, &encoding) &&
	       (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char);
}

static int describe_enum(struct loader *loader, Dwarf_Die *type, struct data_field *field)
{
	struct data_name *name = new_rows(loader, count_children(type), sizeof(*name));
	unsigned int spare = 64 - 8 * field->size.fixed;
	Dwarf_Die base, child;
	Dwarf_Word value;
	bool has_sign;
	int status;

	if (!name)
		return -ENOMEM;

	has_sign = is_signed(die_get_type(type, &base) && peel(&base, &base) ? &base : type);
	field->show = has_sign ? DATA_SHOW_SIGNED_ENUM : DATA_SHOW_ENUM;
	field->names = name;

	for_each_child(type, &child, status) {
		if (!dwarf_diename(&child) || !get_number(&child, DW_AT_const_value, &value))
			continue;
		value <<= spare;
		name->value = has_sign ? (u64)((s64)value >> spare) : value >> spare;
		name->name = copy_name(loader, dwarf_diename(&child));
		if (!name++->name)
			return -ENOMEM;
	}
	return 0;
}

/* Turn @field, which describes the member's type, into the bytes that its bits touch. */
static int make_bitfield(struct loader *loader, Dwarf_Die *member, struct data_field *field,
			 Dwarf_Word width)
{
	struct data_field *bits = new_rows(loader, 1, sizeof(*bits));
	Dwarf_Word first = field->offset * 8ULL, from_top, unit = field->size.fixed;

	if (!bits)
		return -ENOMEM;

	/* Before DWARF 4, bits count from the most significant one of a storage unit. */
	if (!get_number(member, DW_AT_data_bit_offset, &first) &&
	    get_number(member, DW_AT_bit_offset, &from_top)) {
		get_number(member, DW_AT_byte_size, &unit);
		first += loader->big_endian ? from_top : unit * 8 - from_top - width;
	}
	if (!width || width > 64 || first / 8 > MAX_SIZE)
		return refuse(loader, "a bitfield is too wide or out of place");

	*bits = (struct data_field) {
		.kind	= DATA_INT,
		.show	= field->show,
		.offset	= first % 8,
		.width	= width,
		.name	= field->name,
		.names	= field->names,
	};
	*field = (struct data_field) {
		.kind		= DATA_BITFIELDS,
		.is_placed	= true,
		.offset		= first / 8,
		.size.fixed	= DIV_ROUND_UP(first % 8 + width, 8),
		.members	= bits,
	};
	return 0;
}

static int describe_member(struct loader *loader, Dwarf_Die *member, struct data_field *field)
{
	const char *name = dwarf_diename(member);
	Dwarf_Word offset = 0, width;
	Dwarf_Die type;
	int err;

	if (!die_get_type(member, &type))
		return refuse(loader, "a member has no type");
	if ((dwarf_hasattr(member, DW_AT_data_member_location) &&
	     die_get_data_member_location(member, &offset)) || offset > MAX_SIZE)
		return refuse(loader, "a member has no fixed place");

	err = describe(loader, &type, field);
	if (err)
		return err;

	field->is_placed = true;
	field->offset = offset;
	if (!name) {
		/*
		 * This is an anonymous struct or union, a base class, or a bitfield
		 * that only pads.
		 */
		if (field->kind == DATA_STRUCT && !field->is_array)
			field->kind = DATA_GROUP;
		else
			*field = (struct data_field) { .kind = DATA_PAD };
		return 0;
	}

	field->name = copy_name(loader, name);
	if (!field->name)
		return -ENOMEM;
	if (get_number(member, DW_AT_bit_size, &width))
		return make_bitfield(loader, member, field, width);
	return 0;
}

static int describe_struct(struct loader *loader, Dwarf_Die *type, struct data_field *field)
{
	struct data_field *member = new_rows(loader, count_children(type) + 1, sizeof(*member));
	Dwarf_Die child;
	int status;

	if (!member)
		return -ENOMEM;

	field->kind = DATA_STRUCT;
	field->members = member;
	for_each_child(type, &child, status) {
		int tag = dwarf_tag(&child);

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&child, DW_AT_declaration))
			continue;
		if (describe_member(loader, &child, member++))
			return -EINVAL;
	}
	if (status < 0)
		return refuse(loader, dwarf_errmsg(-1));

	/* Step over the padding at its end. */
	*member = (struct data_field) {
		.kind = DATA_PAD, .is_placed = true, .offset = field->size.fixed,
	};
	return 0;
}

/* Make @field, the element, into an array of @count of itself. */
static int add_dimension(struct loader *loader, struct data_field *field, Dwarf_Word count)
{
	u64 element_size = (u64)field->size.fixed * (field->is_array ? field->count.fixed : 1);
	struct data_field *element;

	if (count > MAX_SIZE || count * element_size > MAX_SIZE)
		return refuse(loader, "it is too large");

	if (field->is_array) {
		element = new_rows(loader, 1, sizeof(*element));
		if (!element)
			return -ENOMEM;
		*element = *field;
		*field = (struct data_field) {
			.kind = DATA_GROUP, .size.fixed = element_size, .members = element,
		};
	}
	field->is_array = true;
	field->count.fixed = element_size ? count : 0;
	return 0;
}

static int describe_array(struct loader *loader, Dwarf_Die *type, struct data_field *field)
{
	Dwarf_Word counts[MAX_DEPTH];
	Dwarf_Die element, child;
	unsigned int nr = 0;
	int status, err;

	for_each_child(type, &child, status) {
		if (dwarf_tag(&child) != DW_TAG_subrange_type)
			continue;
		if (loader->depth + nr == MAX_DEPTH)
			return refuse(loader, "it is nested too deeply");
		/*
		 * A flexible array has no count and no bound, and adds nothing to the
		 * struct's size.
		 */
		if (!get_number(&child, DW_AT_count, &counts[nr]))
			counts[nr] = get_number(&child, DW_AT_upper_bound, &counts[nr]) ?
				     counts[nr] + 1 : 0;
		nr++;
	}
	if (!nr || !die_get_type(type, &element) || !peel(&element, &element))
		return refuse(loader, "an array has no bounds or no type");

	loader->depth += nr - 1;
	err = describe(loader, &element, field);
	loader->depth -= nr - 1;

	if (!err && !strcmp(die_name(&element), "char") && counts[nr - 1] <= MAX_SIZE)
		*field = (struct data_field) { .kind = DATA_TEXT, .size.fixed = counts[--nr] };
	while (!err && nr)
		err = add_dimension(loader, field, counts[--nr]);
	return err;
}

static int describe_type(struct loader *loader, Dwarf_Die *type, struct data_field *field)
{
	int tag = dwarf_tag(type);
	Dwarf_Word size, encoding = 0;

	if (tag == DW_TAG_array_type)
		return describe_array(loader, type, field);

	if (dwarf_aggregate_size(type, &size))
		return refuse(loader, "a member's type is incomplete");
	if (size > MAX_SIZE)
		return refuse(loader, "it is too large");

	field->size.fixed = size;
	if (is_struct(type))
		return describe_struct(loader, type, field);

	get_number(type, DW_AT_encoding, &encoding);
	if ((size != 1 && size != 2 && size != 4 && size != 8) ||
	    encoding == DW_ATE_complex_float ||
	    (encoding == DW_ATE_float && size < sizeof(float))) {
		field->kind = DATA_BYTES;
		return 0;
	}

	field->kind = encoding == DW_ATE_float ? DATA_FLOAT : DATA_INT;
	if (tag == DW_TAG_enumeration_type)
		return describe_enum(loader, type, field);
	if (tag == DW_TAG_base_type)
		field->show = is_signed(type) ? DATA_SHOW_SIGNED : DATA_SHOW_HEX_IF_LARGE;
	else
		field->show = DATA_SHOW_HEX;
	return 0;
}

static int describe(struct loader *loader, Dwarf_Die *declared, struct data_field *field)
{
	Dwarf_Die type;
	int err;

	if (loader->depth >= MAX_DEPTH)
		return refuse(loader, "it is nested too deeply");
	if (!peel(declared, &type))
		return refuse(loader, "a member has no type");

	loader->depth++;
	err = describe_type(loader, &type, field);
	loader->depth--;
	return err;
}

/* Find the first complete definition of @name, at the top level of any unit. */
static bool find_struct(Dwarf *dwarf, const char *name, Dwarf_Die *type)
{
	Dwarf_Die unit, split_unit, child;
	Dwarf_CU *cu = NULL;
	uint8_t unit_type;
	int status;

	while (dwarf && !dwarf_get_units(dwarf, cu, &cu, NULL, &unit_type, &unit, &split_unit)) {
		for_each_child(unit_type == DW_UT_skeleton ? &split_unit : &unit, &child, status) {
			if ((is_struct(&child) || dwarf_tag(&child) == DW_TAG_typedef) &&
			    die_compare_name(&child, name) && peel(&child, type) &&
			    is_struct(type) && !dwarf_hasattr(type, DW_AT_declaration))
				return true;
		}
	}
	return false;
}

int data_struct__load(struct data_struct *type, const char *path, const char *name)
{
	struct loader loader = { .type = type, .path = path, .name = name };
	struct perf_debuginfod no_servers = {};
	struct debuginfo *debuginfo;
	struct data_field top = {};
	const char *ident;
	Dwarf_Die die;
	int err;

	if (access(path, R_OK))
		return refuse(&loader, strerror(errno));
	/* For a file without DWARF, libdw would ask the servers in $DEBUGINFOD_URLS. */
	perf_debuginfod_setup(&no_servers);
	debuginfo = debuginfo__new(path);
	if (!debuginfo)
		return refuse(&loader, "this is not an ELF file with DWARF; build it with -g");

	ident = elf_getident(dwarf_getelf(debuginfo->dbg), NULL);
	loader.big_endian = ident[EI_DATA] == ELFDATA2MSB;
	if (find_struct(debuginfo->dbg, name, &die) ||
	    find_struct(dwarf_getalt(debuginfo->dbg), name, &die))
		err = describe(&loader, &die, &top);
	else
		err = refuse(&loader, "not found");
	debuginfo__delete(debuginfo);

	type->fields = top.members;
	type->size = top.size.fixed;
	type->foreign = loader.big_endian != host_is_bigendian();
	return err || type->size ? err : refuse(&loader, "it is empty");
}

void data_struct__exit(struct data_struct *type)
{
	for (size_t i = 0; i < type->nr_allocations; i++)
		free(type->allocations[i]);
	free(type->allocations);
}
