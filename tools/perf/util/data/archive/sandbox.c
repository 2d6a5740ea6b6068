// SPDX-License-Identifier: GPL-2.0
#include "sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/list.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "scratch.h"

/* rm_rf() needs a descriptor and a large stack frame for each level. */
#define MAX_DEPTH 128

struct pending_link {
	struct list_head	node;
	const char		*target;
	char			path[];
};

struct data_sandbox {
	char			root[PATH_MAX];
	size_t			nr_entries;
	struct list_head	links;
};

int data_sandbox__new(struct data_sandbox **sandbox)
{
	*sandbox = zalloc(sizeof(**sandbox));
	if (!*sandbox)
		return -ENOMEM;

	INIT_LIST_HEAD(&(*sandbox)->links);
	return data_scratch__folder((*sandbox)->root);
}

void data_sandbox__delete(struct data_sandbox *sandbox)
{
	struct pending_link *link, *next;

	if (!sandbox)
		return;
	list_for_each_entry_safe(link, next, &sandbox->links, node)
		free(link);
	free(sandbox);
}

const char *data_sandbox__root(const struct data_sandbox *sandbox)
{
	return sandbox->root;
}

size_t data_sandbox__nr_entries(const struct data_sandbox *sandbox)
{
	return sandbox->nr_entries;
}

/* Put @name below the root, with no "." or empty parts. Returns the number of its parts. */
static int resolve(const struct data_sandbox *sandbox, const char *name, char path[PATH_MAX])
{
	size_t len = strlcpy(path, sandbox->root, PATH_MAX);
	int depth = 0;

	while (*name) {
		size_t part = strcspn(name, "/");

		if (part == 2 && strstarts(name, ".."))
			return -EXDEV;
		if (part > 1 || (part && *name != '.')) {
			if (++depth > MAX_DEPTH || len + 1 + part >= PATH_MAX)
				return -ENAMETOOLONG;
			len += sprintf(path + len, "/%.*s", (int)part, name);
		}
		name += part + (name[part] == '/');
	}
	return depth ?: -EISDIR;
}

/* Like resolve(), and make the folders above @name, and take an earlier file of the name away. */
static int make_room(struct data_sandbox *sandbox, const char *name, char path[PATH_MAX])
{
	int depth = resolve(sandbox, name, path);
	char *slash = path + strlen(sandbox->root);

	if (depth < 0)
		return depth;

	while ((slash = strchr(slash + 1, '/'))) {
		*slash = '\0';
		if (!mkdir(path, 0700))
			sandbox->nr_entries++;
		else if (errno != EEXIST)
			return -errno;
		*slash = '/';
	}
	sandbox->nr_entries++;
	return unlink(path) && errno != ENOENT ? -errno : depth;
}

int data_sandbox__add_file(struct data_sandbox *sandbox, const char *name, char path[PATH_MAX])
{
	int fd, depth = make_room(sandbox, name, path);

	if (depth < 0)
		return depth;

	fd = open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
	return fd < 0 ? -errno : fd;
}

int data_sandbox__add_folder(struct data_sandbox *sandbox, const char *name)
{
	char path[PATH_MAX];
	int depth = make_room(sandbox, name, path);

	/* It is there already. */
	if (depth == -EISDIR)
		return 0;
	if (depth < 0)
		return depth;
	return mkdir(path, 0700) ? -errno : 0;
}

int data_sandbox__add_hardlink(struct data_sandbox *sandbox, const char *name, const char *target)
{
	char path[PATH_MAX], existing[PATH_MAX];
	int depth = resolve(sandbox, target, existing);

	if (depth < 0)
		return depth;
	/* tar stores a file that it is given twice as a link to itself. */
	if (resolve(sandbox, name, path) > 0 && !strcmp(path, existing))
		return 0;

	depth = make_room(sandbox, name, path);
	if (depth < 0)
		return depth;
	return link(existing, path) ? -errno : 0;
}

/*
 * A link is in a real folder, @depth below the root. It stays inside if it goes up no
 * further than that, and then only down. A later ".." could follow another link.
 */
static bool stays_inside(const char *target, int depth)
{
	for (; strstarts(target, "../"); target += strlen("../"))
		depth--;

	if (depth < 0 || *target == '/')
		return false;
	for (; *target; target += strspn(target, "/")) {
		size_t part = strcspn(target, "/");

		if (part == 2 && strstarts(target, ".."))
			return false;
		target += part;
	}
	return true;
}

int data_sandbox__add_symlink(struct data_sandbox *sandbox, const char *name, const char *target)
{
	struct pending_link *link;
	char path[PATH_MAX];
	int depth = make_room(sandbox, name, path);

	if (depth < 0)
		return depth;
	if (!stays_inside(target, depth - 1))
		return -EXDEV;
	if (strlen(target) >= PATH_MAX)
		return -ENAMETOOLONG;

	link = malloc(sizeof(*link) + strlen(path) + strlen(target) + 2);
	if (!link)
		return -ENOMEM;
	link->target = strcpy(stpcpy(link->path, path) + 1, target);
	list_add_tail(&link->node, &sandbox->links);
	return 0;
}

int data_sandbox__finish(struct data_sandbox *sandbox)
{
	struct pending_link *link;

	/* A file or a folder that has taken the name of a link keeps it. */
	list_for_each_entry(link, &sandbox->links, node) {
		if (symlink(link->target, link->path) && errno != EEXIST)
			return -errno;
	}
	return 0;
}
