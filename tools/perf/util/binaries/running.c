// SPDX-License-Identifier: GPL-2.0
#include "running.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <api/fs/fs.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/rbtree.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "clock.h"
#include "util/data/io/input.h"
#include "util/namespaces.h"

#define DELETED " (deleted)"
/* The place of starttime in /proc/PID/stat, counted from the end of the command name */
#define FIELDS_TO_START_TIME 20

/* One process that has a file mapped. A root folder counts as a file with an empty path. */
struct sighting {
	struct rb_node		node;
	struct binary_place	place;
	u64			device;
	u64			inode;
	u64			mount_namespace;
	char			path[];
};

/* Sorted by path. Reading all of /proc for each missing file would take too long. */
static struct rb_root sightings = RB_ROOT;

u64 process__mount_namespace(pid_t pid)
{
	struct stat its, ours;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/ns/mnt", pid);
	if (stat(path, &its) || stat("/proc/self/ns/mnt", &ours))
		return 0;
	return its.st_ino == ours.st_ino ? 0 : its.st_ino;
}

const char *process__root(pid_t pid, char root[PROCESS_ROOT_SIZE])
{
	scnprintf(root, PROCESS_ROOT_SIZE, "/proc/%d/root", pid);
	return root;
}

bool process__has_own_root(pid_t pid)
{
	char root[PROCESS_ROOT_SIZE];
	struct stat its, ours;

	if (pid <= 0 || stat(process__root(pid, root), &its) || stat("/", &ours))
		return false;
	return its.st_dev != ours.st_dev || its.st_ino != ours.st_ino ||
	       process__mount_namespace(pid);
}

u64 process__start_date(pid_t pid)
{
	struct clock_reading now;
	char path[32], *text, *field;
	u64 date = 0;
	size_t size;

	scnprintf(path, sizeof(path), "/proc/%d/stat", pid);
	if (pid <= 0 || filename__read_str(path, &text, &size))
		return 0;

	field = strrchr(text, ')');
	for (int i = 0; field && i < FIELDS_TO_START_TIME; i++)
		field = strchr(field + 1, ' ');
	if (field && !clock_reading__take(&now, CLOCK_BOOTTIME))
		date = now.date - now.time +
		       strtoull(field, NULL, 10) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
	free(text);
	return date;
}

pid_t process__inner_pid(pid_t pid)
{
	struct nsinfo *nsi = nsinfo__new(pid);
	pid_t inner = nsi ? nsinfo__nstgid(nsi) : pid;

	nsinfo__put(nsi);
	return inner;
}

/* The path has our pid in it, so that it serves a child such as objdump too. */
const char *running__vdso(void)
{
	const ElfW(Ehdr) * image;
	unsigned long address = getauxval(AT_SYSINFO_EHDR);
	static char path[64];
	int fd;

	image = (void *)address;
	fd = image && !*path ? data_memfile() : -1;
	if (fd >= 0 && writen(fd, image, image->e_shoff + image->e_shnum * image->e_shentsize) > 0)
		scnprintf(path, sizeof(path), "/proc/%d/fd/%d", getpid(), fd);
	return path;
}

size_t path__len_undeleted(const char *path)
{
	return strlen(path) - (str_ends_with(path, DELETED) ? strlen(DELETED) : 0);
}

static bool visit_below_root(pid_t pid, const char *path, running_visitor_t visit, void *arg)
{
	char root[PROCESS_ROOT_SIZE], name[PROCESS_ROOT_SIZE + PATH_MAX];

	scnprintf(name, sizeof(name), "%s%s", process__root(pid, root), path);
	return visit(name, root, arg);
}

bool running__visit_process(const struct binary_place *place, running_visitor_t visit, void *arg)
{
	char root[PROCESS_ROOT_SIZE], name[80];

	process__root(place->pid, root);
	scnprintf(name, sizeof(name), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, place->pid,
		  place->start, place->end);
	if (visit(name, root, arg))
		return true;

	/* An ordinary user may not open map_files, but may open the program. */
	scnprintf(name, sizeof(name), "/proc/%d/exe", place->pid);
	return visit(name, root, arg);
}

static int sighting__cmp(struct rb_node *node_a, const struct rb_node *node_b)
{
	const struct sighting *a = rb_entry(node_a, struct sighting, node);
	const struct sighting *b = rb_entry(node_b, struct sighting, node);
	int cmp = strcmp(a->path, b->path);

	if (cmp)
		return cmp;
	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	if (a->inode != b->inode)
		return a->inode < b->inode ? -1 : 1;
	if (a->mount_namespace != b->mount_namespace)
		return a->mount_namespace < b->mount_namespace ? -1 : 1;
	return 0;
}

static int sighting__cmp_path(const void *path, const struct rb_node *node)
{
	return strcmp(path, rb_entry(node, struct sighting, node)->path);
}

/* Keep a copy of @seen under @path, unless another process has shown the same file. */
static void add_sighting(const struct sighting *seen, const char *path)
{
	size_t len = path__len_undeleted(path);
	struct sighting *copy = zalloc(sizeof(*copy) + len + 1);

	if (!copy)
		return;
	*copy = *seen;
	memcpy(copy->path, path, len);
	copy->place.path = copy->path;
	if (rb_find_add(&copy->node, &sightings, sighting__cmp))
		free(copy);
}

static void add_mappings(pid_t pid)
{
	char name[64], *line = NULL;
	size_t size = 0;
	FILE *maps;

	scnprintf(name, sizeof(name), "/proc/%d/maps", pid);
	maps = fopen(name, "re");
	if (!maps)
		return;

	while (getline(&line, &size, maps) > 0) {
		struct sighting seen = { .place.pid = pid, };
		char *path = strchr(line, '/');
		unsigned int major, minor;

		/* This matches executable mappings only. */
		if (!path || sscanf(line, "%" SCNx64 "-%" SCNx64 " %*c%*cx%*c %*x %x:%x %" SCNu64,
				    &seen.place.start, &seen.place.end, &major, &minor,
				    &seen.inode) != 5)
			continue;
		seen.device = (u64)major << 32 | minor;
		path[strcspn(path, "\n")] = '\0';
		add_sighting(&seen, path);
	}
	free(line);
	fclose(maps);
}

static void add_root(pid_t pid)
{
	struct sighting seen = { .place.pid = pid, };
	char root[PROCESS_ROOT_SIZE];
	struct stat st;

	if (stat(process__root(pid, root), &st))
		return;
	seen.device = st.st_dev;
	seen.inode = st.st_ino;
	seen.mount_namespace = process__mount_namespace(pid);
	add_sighting(&seen, "");
}

static void read_processes(void)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;

	if (!proc)
		return;
	while ((entry = readdir(proc))) {
		pid_t pid = atoi(entry->d_name);

		if (pid > 0) {
			add_root(pid);
			add_mappings(pid);
		}
	}
	closedir(proc);
}

bool running__visit_all(const char *path, running_visitor_t visit, void *arg)
{
	char undeleted[PATH_MAX];
	struct rb_node *node;

	if (path[0] != '/')
		return false;
	if (RB_EMPTY_ROOT(&sightings))
		read_processes();
	scnprintf(undeleted, sizeof(undeleted), "%.*s", (int)path__len_undeleted(path), path);

	rb_for_each(node, undeleted, &sightings, sighting__cmp_path) {
		const struct binary_place *place = &rb_entry(node, struct sighting, node)->place;

		if (visit_below_root(place->pid, place->path, visit, arg) ||
		    running__visit_process(place, visit, arg))
			return true;
	}
	rb_for_each(node, "", &sightings, sighting__cmp_path) {
		if (visit_below_root(rb_entry(node, struct sighting, node)->place.pid, undeleted,
				     visit, arg))
			return true;
	}
	return false;
}
