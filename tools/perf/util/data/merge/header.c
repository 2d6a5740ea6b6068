// SPDX-License-Identifier: GPL-2.0
/* The features of a merge that describe the machine. They are those of the first input. */
#include <errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "plan.h"
#include "util/data/format/describe.h"
#include "util/debug.h"

/* A reader takes any CPU that the header does not have for CPU 0. These go together. */
static const int cpu_features[] = {
	HEADER_NRCPUS, HEADER_CPU_TOPOLOGY, HEADER_NUMA_TOPOLOGY, HEADER_CACHE,
	HEADER_HYBRID_TOPOLOGY, HEADER_CPU_DOMAIN_INFO,
};

static int copy_feature(struct data_recording *to, const struct data_recording *from, int feature)
{
	const struct data_blob *blob = &from->features[feature];

	data_recording__clear_feature(to, feature);
	data_recording__learn_feature(to, feature);
	if (blob->bytes && data_recording__set_feature(to, feature, blob->bytes, blob->size))
		return data_no_memory();
	return 0;
}

static int check_arch(struct data_merge *merge, struct merge_input *input,
		      const struct data_recording *recording)
{
	const char *arch = data_recording__string(recording, HEADER_ARCH);
	char quotes[2][DATA_QUOTE_SIZE];

	input->states_arch = arch;
	if (!arch || (merge->arch && !strcmp(arch, merge->arch)))
		return 0;
	if (merge->arch)
		return data_fail(-EINVAL,
				 "%s is of the architecture %s and %s of %s, and a file can have only one; merge those of each architecture separately",
				 input->name, data_quote(quotes[0], arch, strlen(arch)),
				 merge->arch_input->name,
				 data_quote(quotes[1], merge->arch, strlen(merge->arch)));

	merge->arch = strdup(arch);
	merge->arch_input = input;
	return merge->arch ? 0 : data_no_memory();
}

/* Before 3.3 perf did not state the architecture, but the byte order may rule one out. */
static int check_unstated_arch(const struct data_merge *merge, const struct merge_input *input)
{
	const char *arch = merge->arch;
	char quote[DATA_QUOTE_SIZE];

	if (!arch || input->states_arch || input->is_big_endian ||
	    !(strstarts(arch, "s390") || strstarts(arch, "sparc") || !strcmp(arch, "ppc64")))
		return 0;
	return data_fail(-EINVAL,
			 "%s is little-endian and %s of the architecture %s, and a file can have only one; merge those of each architecture separately",
			 input->name, merge->arch_input->name,
			 data_quote(quote, arch, strlen(arch)));
}

static int clock_of(const struct data_recording *recording)
{
	const struct perf_event_attr *attr = &recording->events[0]->attr;

	return attr->use_clockid ? attr->clockid : -1;
}

/* Each kind of difference is told once, however many inputs have it. */
static bool is_news(struct data_merge *merge, int feature)
{
	return !__test_and_set_bit(feature, merge->warned);
}

static void warn_of_differences(struct data_merge *merge, const struct merge_input *input,
				const struct data_recording *recording)
{
	static const struct {
		int		feature;
		const char	*name;
	} kinds[] = {
		{ HEADER_HOSTNAME, "host" },
		{ HEADER_OSRELEASE, "kernel release" },
		{ HEADER_CPUDESC, "CPU" },
		{ HEADER_CPUID, "CPU ID" },
	};
	char quotes[2][DATA_QUOTE_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const char *first = data_recording__string(&merge->recording, kinds[i].feature);
		const char *own = data_recording__string(recording, kinds[i].feature);

		if (first && own && strcmp(first, own) && is_news(merge, kinds[i].feature))
			pr_warning("Warning: %s has the %s %s, and the header will say %s, as %s does\n",
				   input->name, kinds[i].name,
				   data_quote(quotes[0], own, strlen(own)),
				   data_quote(quotes[1], first, strlen(first)),
				   merge->inputs[0].name);
	}
	if (clock_of(recording) != clock_of(&merge->recording) && is_news(merge, HEADER_CLOCKID))
		pr_warning("Warning: %s has another clock than %s, so their times can't be compared\n",
			   input->name, merge->inputs[0].name);
}

/* Return the time of day at which the clock of @recording was at zero, or 0. */
static u64 epoch_of(const struct data_recording *recording)
{
	const struct data_blob *blob = &recording->features[HEADER_CLOCK_DATA];
	struct {
		u32	version;
		u32	clockid;
		u64	wall_clock_ns;
		u64	clockid_ns;
	} data = {};

	if (blob->size >= sizeof(data))
		memcpy(&data, blob->bytes, sizeof(data));
	return data.wall_clock_ns - data.clockid_ns;
}

/* The kernel never gives out an event ID twice, so on one boot the IDs tell runs apart. */
void merge_run__describe(struct merge_run *run, const struct data_recording *recording)
{
	const struct data_blob *command = &recording->features[HEADER_CMDLINE];
	const char *host = data_recording__string(recording, HEADER_HOSTNAME);
	const char *release = data_recording__string(recording, HEADER_OSRELEASE);
	u64 hash = data_hash(0, command->bytes, command->size);

	hash = data_hash__string(hash, host);
	hash = data_hash__string(hash, release);
	for (size_t i = 0; i < recording->nr_events; i++) {
		const struct data_event *event = recording->events[i];
		const u64 what[] = {
			event->attr.type, event->attr.config, event->attr.sample_type,
		};

		hash = data_hash(hash, what, sizeof(what));
		hash = data_hash(hash, event->ids, event->nr_ids * sizeof(u64));
	}

	run->signature = hash;
	run->host = host && *host ? data_hash__string(0, host) : 0;
	run->epoch = epoch_of(recording);
	run->has_command = command->size;
	run->kernel.release = release ? data_hash__string(0, release) : 0;
}

/*
 * A file has one reference to turn times into the time of day, and --tod and the check
 * of binaries without a build ID trust it. So it stays only if it holds for every input.
 */
static void check_time_of_day(struct data_merge *merge, const struct merge_input *input,
			      const struct data_recording *recording)
{
	/* Unlike the clocks of -k, perf's own clock drifts against the time of day. */
	s64 slack = clock_of(recording) < 0 ? NSEC_PER_SEC : NSEC_PER_MSEC;
	s64 gap = epoch_of(recording) - epoch_of(&merge->recording);

	if (!merge->recording.features[HEADER_CLOCK_DATA].size ||
	    (recording->features[HEADER_CLOCK_DATA].size && gap >= -slack && gap <= slack))
		return;

	data_recording__clear_feature(&merge->recording, HEADER_CLOCK_DATA);
	pr_warning("Warning: the clocks of %s and %s did not start at the same time, so the result has no time of day, which --tod%s; use the inputs for that\n",
		   merge->inputs[0].name, input->name,
		   merge->moves_jit_maps ? " needs" : " and binaries without a build ID need");
}

static bool has_other_topology(const struct data_merge *merge,
			       const struct data_recording *recording)
{
	const struct data_blob *a = &merge->recording.features[HEADER_CPU_TOPOLOGY];
	const struct data_blob *b = &recording->features[HEADER_CPU_TOPOLOGY];

	return a->size && b->size && (a->size != b->size || memcmp(a->bytes, b->bytes, a->size));
}

static int make_room_for_cpus(struct data_merge *merge, const struct merge_input *input,
			      const struct data_recording *recording)
{
	int err = 0;

	if (!merge->recording.nr_cpus || input->nr_cpus_used <= merge->recording.nr_cpus)
		return 0;

	pr_warning("Warning: %s has samples on more CPUs than earlier inputs have, so the header will describe its CPUs\n",
		   input->name);
	for (size_t i = 0; !err && i < ARRAY_SIZE(cpu_features); i++)
		err = copy_feature(&merge->recording, recording, cpu_features[i]);
	return err;
}

int merge_header__add(struct data_merge *merge, struct merge_input *input,
		      const struct data_recording *recording)
{
	int err = check_arch(merge, input, recording);

	if (!input->index) {
		for (int feature = 0; !err && feature < HEADER_FEAT_BITS; feature++)
			err = copy_feature(&merge->recording, recording, feature);
		return err;
	}

	if (err)
		return err;

	warn_of_differences(merge, input, recording);
	check_time_of_day(merge, input, recording);
	merge->mixes_topologies |= has_other_topology(merge, recording);
	return make_room_for_cpus(merge, input, recording);
}

int merge_header__settle(struct data_merge *merge)
{
	struct data_recording *recording = &merge->recording;
	u64 first = 0, last = 0;

	for (size_t i = 0; i < merge->nr_inputs; i++) {
		const struct merge_input *input = &merge->inputs[i];

		if (check_unstated_arch(merge, input))
			return -EINVAL;
		if (input->first_sample && (!first || input->first_sample < first))
			first = input->first_sample;
		last = max(last, input->last_sample);
		merge->loses_dates |= input->run->epoch &&
				      !recording->features[HEADER_CLOCK_DATA].size;
	}

	/* Readers would put some samples on the wrong socket. */
	if (merge->mixes_topologies)
		data_recording__clear_feature(recording, HEADER_CPU_TOPOLOGY);
	data_recording__drop_empty_strings(recording);
	return data_recording__set_sample_times(recording, first, last) ? data_no_memory() : 0;
}
