/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether a file here is the one that a recording means. The finder asks this of every
 * candidate, and no file is read for names unless it has passed.
 *
 * A recorded build ID decides alone. Without one, a file is verified if the user has named
 * it, or if this is the machine that recorded and the file is as it was then.
 *
 * @provenance is NULL for what runs now, as in perf top.
 */
#ifndef __PERF_BINARIES_JUDGE_H
#define __PERF_BINARIES_JUDGE_H

#include <stdbool.h>
#include <linux/types.h>

struct binary;
struct binary_file;
struct provenance;

enum binary_trust {
	BINARY_VERIFIED,
	/* It may be a faithful copy, but nothing shows that. Only --no-strict-symbols takes it. */
	BINARY_UNVERIFIED,
	/* The recording proves that it is another file. */
	BINARY_OTHER,
};

struct binary_verdict {
	enum binary_trust	trust;
	/* A static phrase for the user. It is NULL for a verified file. */
	const char		*reason;
};

/*
 * Judge @file as @binary itself: a program, a kernel, a module, a vdso or a JIT map. If
 * @program is not NULL, that has been taken for @binary, and @file is judged as its debug file.
 */
struct binary_verdict binary__judge(const struct binary *binary, struct provenance *provenance,
				    const struct binary_file *file,
				    const struct binary_file *program);

/* Return whether @file took the place of @binary, or was written, during the recording. */
bool binary__was_overtaken(const struct binary *binary, struct provenance *provenance,
			   const struct binary_file *file);

/*
 * Judge a jitdump, which a process announced by a mapping at the time @announced. The
 * first record of the file has the time @first_record.
 */
struct binary_verdict jitdump__judge(u64 announced, u64 first_record);

/* Return whether a file with @verdict may be read, which is the user's choice if in doubt. */
bool binary_verdict__accepts(struct binary_verdict verdict);

/* Return whether the process that has the pid of @binary's is the recorded one, and still runs. */
bool binary__process_runs(const struct binary *binary, struct provenance *provenance);

#endif /* __PERF_BINARIES_JUDGE_H */
