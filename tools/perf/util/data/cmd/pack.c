// SPDX-License-Identifier: GPL-2.0
/*
 * A bundle is put together in a temporary folder, which is then written as an archive.
 * The cut of a merge, and --names-only, each make a new folder from a complete one, so
 * that nothing stays in the bundle by oversight.
 */
#include "pack.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "pack-input.h"
#include "pack-merge.h"
#include "pack-names.h"
#include "util/binaries/bundle.h"
#include "util/binaries/demangle-late.h"
#include "util/binaries/download.h"
#include "util/data/archive/stamp.h"
#include "util/data/archive/write.h"
#include "util/data/compat/compat.h"
#include "util/data/stage/origin.h"
#include "util/debug.h"

struct pack {
	const struct data_pack_options	*options;
	struct data_output		output;
	struct data_version		version;
	struct pack_folder		folders[3];
	/* The last of those that is in use */
	struct pack_folder		*folder;
};

/* What is known of the inputs holds for each folder that is made from them. */
static int start_folder(struct pack *pack)
{
	const struct pack_folder *last = pack->folder;

	pack->folder = last ? pack->folder + 1 : pack->folders;
	if (last)
		*pack->folder = *last;
	pack->folder->options = pack->options;
	pack->folder->output = &pack->output;
	pack->folder->sandbox = NULL;
	pack->folder->claims = (struct data_table) {};
	return pack_folder__make(pack->folder);
}

static int add_inputs(struct pack *pack)
{
	const struct data_pack_options *options = pack->options;
	struct pack_input input = { .name = options->inputs[0], .jit_folder = "" };
	int err = start_folder(pack);

	if (data_selection__is_set(&options->selection))
		input.selection = &options->selection;

	if (!err && options->nr_inputs > 1) {
		err = pack_merge(pack->folder);
		if (err || !input.selection)
			return err;
		input.name = pack->folder->root;
		input.is_packed = true;
		err = start_folder(pack);
	}
	return err ?: pack_input__add(&input, pack->folder);
}

static int keep_only_names(struct pack *pack)
{
	struct pack_folder *full = pack->folder;

	return start_folder(pack) ?: pack_names(full, pack->folder);
}

static int fit_to_version(struct pack *pack)
{
	struct data_file_origin packed;
	struct data_source *source;
	int err;

	data_file_origin__init(&packed, pack->folder->recording, /*force=*/true);
	source = data_compat__new(data_origin__open(&packed.origin), &pack->version);
	err = pack_folder__write(pack->folder, source);
	quiet = false;
	if (!err)
		data_compat__report(source);
	data_source__delete(source);
	data_file_origin__exit(&packed);
	return err;
}

static int fill_folder(struct pack *pack)
{
	const struct data_pack_options *options = pack->options;
	int err = add_inputs(pack);

	/* This machine may have the code of a bundle that was made to be published. */
	if (!err && (options->names_only || !pack->folder->has_private_input))
		err = keep_only_names(pack);
	if (!err && options->compat)
		err = fit_to_version(pack);
	if (!err && pack->folder->is_salvaged)
		err = pack_folder__mark(pack->folder, DATA_SALVAGED_MARK);
	if (err)
		return err;

	err = data_stamp__write(pack->folder->root, pack->folder->recording);
	return err ? pack_folder__fail(err) : 0;
}

static int check_options(struct pack *pack)
{
	const struct data_pack_options *options = pack->options;

	if (options->names_only && options->with_sources)
		return data_fail(-EINVAL, "--names-only takes no --sources");
	if (options->compat && data_version__parse(&pack->version, options->compat))
		return -EINVAL;
	if (!strcmp(options->output, "-") && isatty(STDOUT_FILENO))
		return data_fail(-EINVAL, "A bundle is not written to a terminal");
	return data_archive__check_name(options->output);
}

bool data_pack__is_asked_for(const char *output)
{
	return data_archive__has_suffix(output);
}

int data_pack(const struct data_pack_options *options)
{
	struct pack pack = {
		.options	= options,
		.output		= {
			.path		= options->output,
			.input_path	= options->original ? options->original->name :
							      options->inputs[0],
			.more_inputs	= options->inputs + 1,
			.nr_more_inputs	= options->nr_inputs - 1,
			.is_bundle	= true,
			.fd		= -1,
		},
	};
	struct data_output *output = &pack.output;
	int err, status = 2;

	data_output__prepare(output);
	download__forget_misses();
	demangle_late__enable();
	/* What the sessions warn of is for the bundle's reader, and names temporary files. */
	quiet = verbose <= 0;

	err = check_options(&pack) ?: data_output__open(output) ?: fill_folder(&pack);
	err = err ?: data_archive__write(pack.folder->root, output->fd, output->path);
	if (!err && !data_output__commit(output)) {
		status = pack.folder->is_salvaged;
		/* Another command has not failed if its output lacks only what its input did. */
		if (!options->is_a_rewrite || pack.folder->has_bare_input)
			status |= pack.folder->is_incomplete;
	}

	data_output__close(output);
	for (size_t i = 0; i < ARRAY_SIZE(pack.folders); i++)
		pack_folder__exit(&pack.folders[i]);
	return status;
}
