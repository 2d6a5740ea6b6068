// SPDX-License-Identifier: GPL-2.0
#include "known-build-ids.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "kernel-name.h"
#include "running.h"
#include "util/data/io/input.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/strlist.h"

#define FILE_PREFIX	"file://"
#define PID_PREFIX	"pid="
#define UTF8_BOM	"\xef\xbb\xbf"
#define BLANKS		" \t"
#define MAX_LINE	(64 * 1024)

struct place {
	const char	*source;
	unsigned int	line;
	/* An inline item, which a line number would not help to find */
	const char	*item;
};

static u32 path_hash(const char *path, size_t len, pid_t pid)
{
	u64 hash = len + ((u64)pid << 16), word = 0;

	/* Not str_hash(): a byte at a time, long lists spend most of their time there. */
	for (; len >= sizeof(word); path += sizeof(word), len -= sizeof(word)) {
		memcpy(&word, path, sizeof(word));
		hash = (hash ^ word ^ (hash >> 32)) * 0x9e3779b97f4a7c15ULL;
	}
	memcpy(&word, path, len);
	hash = (hash ^ word ^ (hash >> 32)) * 0x9e3779b97f4a7c15ULL;
	return hash ^ (hash >> 32);
}

void known_build_ids__init(struct known_build_ids *known)
{
	*known = (struct known_build_ids) { .last = &known->first };
}

void known_build_ids__exit(struct known_build_ids *known)
{
	free(known->buckets);
	while (known->first) {
		struct known_build_id *entry = known->first;

		known->first = entry->next;
		free(entry);
	}
	strlist__delete(known->sources);
}

static bool is_control(u8 c)
{
	return ((c < ' ') & (c != '\t')) | (c == 0x7f);
}

static bool has_control(const char *text, size_t len)
{
	u8 found = 0;

	/* With no branch this gets vectorized. */
	for (size_t i = 0; i < len; i++)
		found |= is_control(text[i]);
	return found;
}

static size_t count_digits(const char *text)
{
	size_t len = 0;

	while (isxdigit(text[len]))
		len++;
	return len;
}

static size_t printable_len(const char *text)
{
	size_t len = 0;

	while (!is_control(text[len]))
		len++;
	return len;
}

static const char *explain_control(char c)
{
	if (c == '\r')
		return "the line has a carriage return inside it; lines end in LF or CRLF";
	return c ? "the line has a control character" :
		   "the line has a NUL byte; a list is UTF-8 or ASCII text";
}

static int refuse(const struct place *place, const char *cause)
{
	if (place->item)
		pr_err("%s: entry %u, '%.*s': %s\n", place->source, place->line,
		       (int)min_t(size_t, printable_len(place->item), 200), place->item, cause);
	else
		pr_err("%s:%u: %s\n", place->source, place->line, cause);
	return -EINVAL;
}

static struct known_build_id *lookup(const struct known_build_ids *known, const char *path,
				     size_t len, pid_t pid, u32 hash)
{
	struct known_build_id *entry = NULL;

	if (known->nr_buckets)
		entry = known->buckets[hash & (known->nr_buckets - 1)];
	while (entry && (entry->hash != hash || entry->pid != pid ||
			 strncmp(entry->path, path, len) || entry->path[len]))
		entry = entry->collision;
	return entry;
}

static void link_path(struct known_build_ids *known, struct known_build_id *entry)
{
	struct known_build_id **bucket = &known->buckets[entry->hash & (known->nr_buckets - 1)];

	entry->collision = *bucket;
	*bucket = entry;
}

static int grow(struct known_build_ids *known)
{
	size_t nr = known->nr_buckets * 8 ?: 1024;
	void *buckets = calloc(nr, sizeof(*known->buckets));

	if (!buckets)
		return -ENOMEM;
	free(known->buckets);
	known->buckets = buckets;
	known->nr_buckets = nr;

	for (struct known_build_id *entry = known->first; entry; entry = entry->next) {
		if (entry->is_first)
			link_path(known, entry);
	}
	return 0;
}

static int add_entry(struct known_build_ids *known, const struct place *place,
		     const struct build_id *id, pid_t pid, const char *path, size_t len)
{
	u32 hash = path_hash(path, len, pid);
	struct known_build_id *entry, *previous = NULL;
	unsigned int nr_ids = 0;

	for (entry = lookup(known, path, len, pid, hash); entry; entry = entry->other) {
		if (build_id__equal(&entry->id, id))
			return 0;
		if (++nr_ids == KNOWN_BUILD_IDS_MAX_PER_PATH)
			return refuse(place, "the path has more than 10000 different build IDs");
		previous = entry;
	}

	if (known->nr_paths * 2 >= known->nr_buckets && grow(known))
		return refuse(place, strerror(ENOMEM));
	entry = malloc(sizeof(*entry) + len + 1);
	if (!entry)
		return refuse(place, strerror(ENOMEM));
	*entry = (struct known_build_id) {
		.hash = hash, .is_first = !previous, .id = *id, .pid = pid,
		.source = place->source, .line = place->line,
	};
	memcpy(entry->path, path, len + 1);

	if (previous) {
		previous->other = entry;
	} else {
		link_path(known, entry);
		known->nr_paths++;
	}

	if (pid)
		known->has_pids = true;
	else if (!known->vmlinux && kernel_name__is_image(path))
		known->vmlinux = entry;
	*known->last = entry;
	known->last = &entry->next;
	return 0;
}

/* 'perf buildid-list' leaves the first column blank for a file with no ID. */
static bool lacks_id(const char *row, size_t indent, size_t digits)
{
	bool starts_with_id = digits && (!row[digits] || strchr(BLANKS, row[digits]));

	return row[0] == '/' || row[0] == '[' || (indent >= SBUILD_ID_SIZE - 1 && !starts_with_id);
}

static bool ends_with_id(const char *row, size_t len)
{
	size_t digits = 0;

	while (digits < len && isxdigit(row[len - digits - 1]))
		digits++;
	return digits >= 2 * BUILD_ID_SIZE_LLD && digits < len && isspace(row[len - digits - 1]);
}

/* Unlike hex(), this has no branch for random digits to mispredict. */
static u8 digit_value(u8 digit)
{
	return (digit & 0xf) + 9 * (digit >> 6);
}

/* Take "pid=N" and the blanks after it off the front of @path, if it is there. */
static int parse_pid(const struct place *place, const char **path, pid_t *pid)
{
	const char *digits;
	unsigned long value;
	char *end;

	*pid = 0;
	if (strncasecmp(*path, PID_PREFIX, strlen(PID_PREFIX)))
		return 0;

	digits = *path + strlen(PID_PREFIX);
	value = strtoul(digits, &end, 10);
	if (!isdigit(*digits) || !value || value > INT_MAX || (*end && !strchr(BLANKS, *end)))
		return refuse(place, "expected one process ID after pid=, a space and a path");

	*pid = value;
	*path = end + strspn(end, BLANKS);
	if (!strncasecmp(*path, PID_PREFIX, strlen(PID_PREFIX)))
		return refuse(place, "each pid= needs an entry of its own");
	return 0;
}

/* @row has room for a NUL after its @len bytes. */
static int parse_row(struct known_build_ids *known, const struct place *place,
		     char *row, size_t len)
{
	struct build_id id = { .size = 0, };
	size_t indent, digits;
	const char *path;
	char *end = row + len;
	pid_t pid;
	int err;

	if (++known->nr_lines > KNOWN_BUILD_IDS_MAX_LINES)
		return refuse(place, "the lists are longer than 16777216 lines");

	while (end > row && (end[-1] == ' ' || end[-1] == '\t' || end[-1] == '\r'))
		end--;
	*end = '\0';
	/* Not only on the first line: lists get concatenated. */
	if (strstarts(row, UTF8_BOM))
		row += strlen(UTF8_BOM);
	indent = strspn(row, BLANKS);
	row += indent;

	if (has_control(row, end - row))
		return refuse(place, explain_control(row[printable_len(row)]));
	if (row == end || row[0] == '#')
		return 0;

	if (!strncasecmp(row, "0x", 2))
		row += 2;
	digits = count_digits(row);
	if (lacks_id(row, indent, digits))
		return ends_with_id(row, end - row) ?
		       refuse(place, "the build ID comes first, then the path") : 0;

	path = row + digits + strspn(row + digits, BLANKS);
	if (!digits || (*path && path == row + digits))
		return refuse(place, "expected a build ID in hex, a space and a path");
	if (digits % 2)
		return refuse(place, "the build ID has an odd number of hex digits");
	err = parse_pid(place, &path, &pid);
	if (err)
		return err;
	if (!*path)
		return refuse(place, "no path follows the build ID");
	if (end - path > PATH_MAX)
		return refuse(place, "the path is longer than PATH_MAX");

	/* A longer ID is cut, as perf cuts an ELF file's. */
	id.size = min_t(size_t, digits / 2, BUILD_ID_SIZE);
	for (size_t i = 0; i < id.size; i++)
		id.data[i] = digit_value(row[2 * i]) << 4 | digit_value(row[2 * i + 1]);

	/* Old versions of 'perf buildid-list' print zeros for no ID. */
	return build_id__is_defined(&id) ? add_entry(known, place, &id, pid, path, end - path) : 0;
}

static int parse_lines(struct known_build_ids *known, struct place *place, struct data_input *input)
{
	struct data_window *window = &input->window;
	char *line = malloc(MAX_LINE + 1);
	int err = line ? 0 : refuse(place, strerror(ENOMEM));

	for (; !err; place->line++) {
		const u8 *newline;
		size_t len;

		err = data_input__fill(input, MAX_LINE + 1);
		if (err) {
			refuse(place, strerror(-err));
			break;
		}
		if (!data_window__left(window))
			break;

		newline = memchr(window->pos, '\n', data_window__left(window));
		len = (newline ?: window->end) - window->pos;
		if (len > MAX_LINE) {
			err = refuse(place, "the line is longer than 65536 bytes");
			break;
		}
		memcpy(line, window->pos, len);
		window->pos += len + !!newline;
		err = parse_row(known, place, line, len);
	}
	free(line);
	return err;
}

static int parse_file(struct known_build_ids *known, const char *path)
{
	struct place place = { .line = 1 };
	struct data_input input;
	int err;

	if (!known->sources)
		known->sources = strlist__new(NULL, NULL);
	if (!known->sources || strlist__add(known->sources, path) == -ENOMEM)
		return -ENOMEM;
	place.source = strlist__find(known->sources, path)->s;

	err = data_input__open(&input, path);
	if (err)
		pr_err("%s: can't read the list of build IDs: %s\n", path, strerror(-err));
	else
		err = parse_lines(known, &place, &input);
	data_input__close(&input);
	return err;
}

static int parse_item(struct known_build_ids *known, char *item, bool is_alone)
{
	struct place place = { .source = "--known-build-ids", .item = item };
	char *start = skip_spaces(item);
	bool is_one_word = *start && !strpbrk(start, BLANKS);

	if (strstarts(start, FILE_PREFIX))
		return parse_file(known, start + strlen(FILE_PREFIX));

	place.line = ++known->nr_inline;
	/* Among other entries, a path is one that has no ID. */
	if (*start != '#' && start[count_digits(start)] &&
	    (*start == '/' || *start == '[' ? is_alone && start == item : is_one_word))
		return refuse(&place,
			      "expected 'ID PATH'; to read a list, put file:// before its name");
	return parse_row(known, &place, item, strlen(item));
}

int known_build_ids__parse(struct known_build_ids *known, const char *items)
{
	char *copy = strdup(items), *rest = copy, *item;
	bool is_alone = !strpbrk(items, ",\n");
	int err = copy ? 0 : -ENOMEM;

	known->given = true;
	while (!err && (item = strsep(&rest, ",\n")))
		err = parse_item(known, item, is_alone);
	free(copy);
	return err;
}

struct known_build_id *known_build_ids__find(const struct known_build_ids *known,
					     const char *path, pid_t pid)
{
	size_t len = strlen(path);

	return lookup(known, path, len, pid, path_hash(path, len, pid));
}

struct known_build_id *known_build_ids__find_undeleted(const struct known_build_ids *known,
						       const char *path, pid_t pid)
{
	size_t len = path__len_undeleted(path);

	return path[len] ? lookup(known, path, len, pid, path_hash(path, len, pid)) : NULL;
}

struct known_build_id *known_build_ids__find_kernel(const struct known_build_ids *known)
{
	return known_build_ids__find(known, DSO__NAME_KALLSYMS, /*pid=*/0) ?: known->vmlinux;
}

void known_build_ids__report(const struct known_build_ids *known)
{
	unsigned int applied = 0, replaced = 0, unused = 0;

	for (const struct known_build_id *entry = known->first; entry; entry = entry->next) {
		char id[SBUILD_ID_SIZE], pid[32] = "";

		applied += entry->applied;
		replaced += entry->replaced;
		unused += !entry->applied;
		if (verbose <= 0)
			continue;

		build_id__snprintf(&entry->id, id, sizeof(id));
		if (entry->pid)
			snprintf(pid, sizeof(pid), PID_PREFIX "%d ", entry->pid);
		pr_debug("%-8s %s %s%s\n",
			 entry->replaced ? "replaced" : entry->applied ? "applied" : "unused",
			 id, pid, entry->path);
	}
	/* This is what a failed 'perf buildid-list > list' leaves. */
	if (!known->first)
		pr_warning("Warning: --known-build-ids lists no build ID\n");
	pr_info("Known build IDs: %u applied, %u replaced, %u unused\n", applied, replaced, unused);
}
