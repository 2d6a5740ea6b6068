/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stage is a source that pulls from another one, and changes what passes. This
 * is the part that all stages with one input share.
 *
 * Start a struct with a struct data_stage, get one from data_stage__new(), and return
 * &stage->source. The stage's take() then sees each record or run of samples. It may
 * edit the span, put records in front of it with data_stage__emit(), and let it pass
 * or not. A payload goes the way of its record.
 *
 * A stage shares its input's recording. It may edit the features at any time, and
 * the events once its input has ended. To give its records another layout, it
 * points source.recording at a copy of its own.
 */
#ifndef __PERF_DATA_STAGE_STAGE_H
#define __PERF_DATA_STAGE_STAGE_H

#include "util/data/io/problem.h"
#include "util/data/io/source.h"
#include "util/strbuf.h"

struct data_build_id;
struct data_stage;

/* What take() returns, other than an error that it has reported */
enum {
	DATA_STAGE_PASS,
	DATA_STAGE_TAKEN,
};

struct data_stage_ops {
	/* A record other than a sample is aligned to 8 bytes. */
	int (*take)(struct data_stage *stage, struct data_span *span);
	/* Optional. It sees each piece of a payload that passes, and returns 0 or an error. */
	int (*see_payload)(struct data_stage *stage, const struct data_span *span);
	/* Optional. It is called when the input has ended, and returns 0 or an error. */
	int (*finish)(struct data_stage *stage);
	/* Call finish() after an error of the input's too, before that is passed on. */
	bool finishes_after_error;
	/* Optional. It frees what the stage holds, but not the stage. */
	void (*exit)(struct data_stage *stage);
};

struct data_stage {
	struct data_source		source;
	struct data_source		*input;
	const struct data_stage_ops	*ops;
	/* The first error of an emit. The stage fails with it, even if take() does not. */
	int				err;

	/* The spans that wait to be given, how many of them have been, and their bytes */
	struct strbuf			queue;
	size_t				nr_given;
	struct strbuf			bytes;
	struct data_sample		sample;
	bool				drops_payload;
	/* What the input ended with */
	bool				has_ended;
	int				end;
};

/*
 * Return @size bytes that start with a stage on @input, and are otherwise zero. It is
 * NULL if @input is, or if memory ran out, in which case @input is deleted.
 */
void *data_stage__new(struct data_source *input, size_t size, const struct data_stage_ops *ops);

/* Make @stage start afresh on @input, and delete the input that it had. */
void data_stage__restart(struct data_stage *stage, struct data_source *input);

/*
 * Return &stage->source if @err is 0. Otherwise delete the stage, with its input,
 * and return NULL. This ends a function that makes a stage.
 */
struct data_source *data_stage__started(struct data_stage *stage, int err);

/* Give a copy of @record, which is at any alignment. Returns 0, or -ENOMEM after a message. */
int data_stage__emit(struct data_stage *stage, const void *record);

/* Give a copy of any @span but a run of samples. Returns as data_stage__emit() does. */
int data_stage__emit_span(struct data_stage *stage, const struct data_span *span);

/* Give the BUILD_ID record for @entry. Returns as data_stage__emit() does. */
int data_stage__emit_build_id(struct data_stage *stage, const struct data_build_id *entry);

/*
 * Give @nr samples of the @run that take() has, from number @first on, with no copy.
 * Returns as data_stage__emit() does.
 */
int data_stage__pass_samples(struct data_stage *stage, const struct data_span *run, size_t first,
			     size_t nr);

/* Make the stage fail because memory ran out, and return -ENOMEM. */
int data_stage__no_memory(struct data_stage *stage);

/* Turn @span, which is one sample's record, into a run whose quick look is kept in @sample. */
void data_span__make_run(struct data_span *span, const struct data_recording *recording,
			 struct data_sample *sample);

#endif /* __PERF_DATA_STAGE_STAGE_H */
