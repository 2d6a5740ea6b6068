// SPDX-License-Identifier: GPL-2.0
/* Hold the layout tables against perf's own structs and parser, so that they can't drift. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <perf/event.h>

#include "tests.h"
#include "util/branch.h"
#include "util/data/format/describe.h"
#include "util/data/format/layout-simpleperf.h"
#include "util/data/format/recording.h"
#include "util/data/format/swap.h"
#include "util/data/format/walk.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/memswap.h"
#include "util/sample.h"
#include "util/synthetic-events.h"

#define MAX_FIELDS	512
#define RECORD_WORDS	256

struct seen_field {
	const char	*name;
	size_t		offset;
	size_t		size;
	u64		value;
};

/* What a walk showed; each bitfield is a field, with the offset and size of its word. */
struct seen {
	struct data_walk	walk;
	const u8		*start;
	struct seen_field	fields[MAX_FIELDS];
	size_t			nr;
};

static struct seen native, foreign;

static void see(struct seen *seen, const char *name, const u8 *bytes, size_t size, u64 value)
{
	if (name && seen->nr < MAX_FIELDS)
		seen->fields[seen->nr++] =
			(struct seen_field) { name, bytes - seen->start, size, value };
}

static void see_value(struct data_walk *walk, const struct data_field *field,
		      const u8 *bytes, size_t size)
{
	struct seen *seen = container_of(walk, struct seen, walk);
	bool is_number = field->kind == DATA_INT || field->kind == DATA_FLOAT;
	u64 value = is_number ? data_walk__int(walk, bytes, size) : 0;

	for (size_t i = 0; !is_number && field->kind != DATA_BITFIELDS && i < size; i++)
		value = value * 31 + bytes[i];
	see(seen, field->name, bytes, size, value);
	if (field->kind != DATA_BITFIELDS)
		return;

	for (const struct data_field *bits = field->members; bits->kind != DATA_END; bits++)
		see(seen, bits->name, bytes, size,
		    data_bitfield__get(bytes, bits->offset, bits->width,
				       walk->vars[DATA_VAR_BIG_ENDIAN]));
}

static struct data_walk *watch(struct seen *seen, const struct data_recording *recording,
			       const void *start)
{
	static const struct data_visitor visitor = { .value = see_value };

	data_walk__init(&seen->walk, recording, seen == &foreign, &visitor);
	seen->start = start;
	seen->nr = 0;
	return &seen->walk;
}

static struct seen_field find(const char *name)
{
	for (size_t i = 0; i < native.nr; i++) {
		if (!strcmp(native.fields[i].name, name))
			return native.fields[i];
	}
	return (struct seen_field) { .offset = SIZE_MAX, .value = 0xbadbadbad };
}

static bool same_in_both_orders(void)
{
	for (size_t i = 0; i < native.nr && i < foreign.nr; i++) {
		if (native.fields[i].value != foreign.fields[i].value) {
			pr_debug("%s changed\n", native.fields[i].name);
			return false;
		}
	}
	return native.nr == foreign.nr;
}

/* Swap a record away and back. Leaves its fields in @native, and the foreign bytes in @swapped. */
static int round_trip(const struct data_recording *recording, const union perf_event *event,
		      u64 *swapped, int unknown)
{
	u8 unaligned[RECORD_WORDS * sizeof(u64) + 1], *copy = unaligned + 1;
	size_t size = event->header.size;

	TEST_ASSERT_VAL("walk", !data_walk__record(watch(&native, recording, event), event));
	memcpy(copy, event, size);
	TEST_ASSERT_EQUAL("to foreign", data_swap__record(recording, copy, false), unknown);
	memcpy(swapped, copy, size);
	TEST_ASSERT_VAL("foreign walk", !data_walk__record(watch(&foreign, recording, copy), copy));
	TEST_ASSERT_VAL("a value changed", same_in_both_orders());
	TEST_ASSERT_EQUAL("to host", data_swap__record(recording, copy, true), unknown);
	TEST_ASSERT_VAL("swapping twice changed it", !memcmp(copy, event, size));
	return TEST_OK;
}

static int test__complete(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (u32 type = 1; type < 256; type++) {
		bool is_known = type < PERF_RECORD_USER_TYPE_START ? type < PERF_RECORD_MAX :
								     type < PERF_RECORD_HEADER_MAX;

		pr_debug2("record type %u\n", type);
		TEST_ASSERT_EQUAL("record type", !!data_layout__record(type), is_known);
		TEST_ASSERT_VAL("record name",
				!is_known || strcmp(data_layout__record_name(type), "UNKNOWN"));
	}
	for (int feature = HEADER_FIRST_FEATURE; feature < SIMPLEPERF_FEATURE_FIRST; feature++) {
		pr_debug2("feature %d\n", feature);
		TEST_ASSERT_EQUAL("feature", !!data_layout__feature(feature),
				  (feature < HEADER_LAST_FEATURE));
	}
	for (u64 bit = 1; bit < PERF_SAMPLE_MAX; bit <<= 1) {
		const struct data_field *row = data_layout__sample;

		while (row->kind != DATA_END && !(row->when.mask & bit))
			row++;
		TEST_ASSERT_VAL("a sample_type bit has no field", row->kind != DATA_END);
	}
	return TEST_OK;
}

static int test__attr(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct {
		struct perf_event_attr	attr;
		u64			newer;
	} copy, all = { .attr = {
		.size = sizeof(all.attr), .disabled = 1, .precise_ip = 2, .sample_id_all = 1,
		.defer_output = 1, .sample_max_stack = 127, .aux_pause = 1, .config4 = 4,
	} };

	TEST_ASSERT_VAL("walk",
			!data_walk__attr(watch(&native, NULL, &all), &all, sizeof(all.attr)));
	TEST_ASSERT_VAL("the attr has grown", !native.walk.surplus);
	TEST_ASSERT_VAL("fields", find("sample_max_stack").value == 127 &&
			find("config4").value == 4);
	TEST_ASSERT_VAL("flags", find("disabled").value == 1 && find("precise_ip").value == 2 &&
			find("sample_id_all").value == 1 && find("defer_output").value == 1 &&
			!find("inherit").value && find("aux_pause").value == 1);

	copy = all;
	TEST_ASSERT_EQUAL("to foreign", data_swap__attr(&copy, sizeof(copy), false), 0);
	data_walk__attr(watch(&foreign, NULL, &copy), &copy, sizeof(copy));
	TEST_ASSERT_VAL("a value changed", same_in_both_orders());

	copy.newer = 1;
	all.newer = 1;
	TEST_ASSERT_EQUAL("to host", data_swap__attr(&copy, sizeof(copy), true), DATA_UNKNOWN_ATTR);
	TEST_ASSERT_VAL("swapping twice changed it", !memcmp(&copy, &all, sizeof(all)));
	return TEST_OK;
}

#define PLACE(_type, member, name) \
	{ PERF_RECORD_##_type, name, offsetof(union perf_event, member) }

/* For each type, a field near its end: it is in its place only if all before it are. */
static const struct {
	u32		type;
	const char	*name;
	size_t		offset;
} places[] = {
	PLACE(MMAP, mmap.filename, "filename"),
	PLACE(LOST, lost.lost, "lost"),
	PLACE(COMM, comm.comm, "comm"),
	PLACE(EXIT, fork.ptid, "ptid"),
	PLACE(THROTTLE, throttle.stream_id, "stream_id"),
	PLACE(UNTHROTTLE, throttle.id, "id"),
	PLACE(FORK, fork.time, "time"),
	PLACE(READ, read.value, "value"),
	PLACE(MMAP2, mmap2.filename, "filename"),
	PLACE(AUX, aux.flags, "flags"),
	PLACE(ITRACE_START, itrace_start.tid, "tid"),
	PLACE(LOST_SAMPLES, lost_samples.lost, "lost"),
	PLACE(SWITCH_CPU_WIDE, context_switch.next_prev_tid, "next_prev_tid"),
	PLACE(NAMESPACES, namespaces.nr_namespaces, "nr_namespaces"),
	PLACE(KSYMBOL, ksymbol.name, "name"),
	PLACE(BPF_EVENT, bpf.tag, "tag"),
	PLACE(CGROUP, cgroup.path, "path"),
	PLACE(TEXT_POKE, text_poke.bytes, "old_bytes"),
	PLACE(AUX_OUTPUT_HW_ID, aux_output_hw_id.hw_id, "hw_id"),
	PLACE(CALLCHAIN_DEFERRED, callchain_deferred.nr, "nr"),
	PLACE(HEADER_ATTR, attr.attr.config1, "config1"),
	PLACE(HEADER_EVENT_TYPE, event_type.event_type.name, "name"),
	PLACE(HEADER_TRACING_DATA, tracing_data.size, "data_size"),
	PLACE(HEADER_BUILD_ID, build_id.filename, "filename"),
	PLACE(ID_INDEX, id_index.nr, "nr"),
	PLACE(AUXTRACE_INFO, auxtrace_info.priv, "priv"),
	PLACE(AUXTRACE, auxtrace.cpu, "cpu"),
	PLACE(AUXTRACE_ERROR, auxtrace_error.ip, "ip"),
	PLACE(THREAD_MAP, thread_map.nr, "nr"),
	PLACE(CPU_MAP, cpu_map.data.cpus_data.nr, "nr"),
	PLACE(STAT_CONFIG, stat_config.nr, "nr"),
	PLACE(STAT, stat.run, "run"),
	PLACE(STAT_ROUND, stat_round.time, "time"),
	PLACE(EVENT_UPDATE, event_update.unit, "unit"),
	PLACE(TIME_CONV, time_conv.cap_user_time_short, "cap_user_time_short"),
	PLACE(HEADER_FEATURE, feat.feat_id, "feat_id"),
	PLACE(COMPRESSED2, pack2.data_size, "data_size"),
	PLACE(BPF_METADATA, bpf_metadata.nr_entries, "nr_entries"),
	PLACE(SCHEDSTAT_CPU, schedstat_cpu.v17.pcount, "pcount"),
	PLACE(SCHEDSTAT_DOMAIN, schedstat_domain.v17.ttwu_move_balance, "ttwu_move_balance"),
};

static int check_place(const struct data_recording *recording, size_t index)
{
	static union perf_event event;
	u32 type = places[index].type;
	u64 swapped[RECORD_WORDS];
	struct seen_field field;

	pr_debug2("%s\n", perf_event__name(type));
	memset(&event, 0, sizeof(event));
	event.header = (struct perf_event_header) { .type = type, .size = 1024 };
	if (type == PERF_RECORD_SCHEDSTAT_CPU || type == PERF_RECORD_SCHEDSTAT_DOMAIN)
		event.schedstat_cpu.version = 17;

	TEST_ASSERT_VAL("walk", !data_walk__record(watch(&native, recording, &event), &event));
	field = find(places[index].name);
	TEST_ASSERT_VAL("a field is out of place", field.offset == places[index].offset);

	/* Give each wide field a value that reads differently backwards. */
	for (size_t i = 0; i < native.nr; i++) {
		static const char * const shapes[] = { "size", "fmt", "version", "feat_id" };
		bool is_shape = !strncmp(native.fields[i].name, "nr", 2) ||
				strstr(native.fields[i].name, "_type");

		for (size_t shape = 0; shape < ARRAY_SIZE(shapes); shape++)
			is_shape |= !!strstr(native.fields[i].name, shapes[shape]);
		if (!is_shape && native.fields[i].size >= sizeof(u32))
			((u8 *)&event)[native.fields[i].offset + 1] = i + 1;
	}
	return round_trip(recording, &event, swapped,
			  type == PERF_RECORD_AUXTRACE ? DATA_UNKNOWN_AUX :
			  type == PERF_RECORD_HEADER_FEATURE ? DATA_UNKNOWN_FEATURE : 0);
}

static int test__records(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME, .sample_id_all = 1,
	};
	struct data_recording recording;
	int ret = TEST_FAIL;

	data_recording__init(&recording);
	if (data_recording__add_event(&recording, &attr, sizeof(attr), NULL, 0))
		ret = TEST_OK;
	for (size_t i = 0; ret == TEST_OK && i < ARRAY_SIZE(places); i++)
		ret = check_place(&recording, i);
	data_recording__exit(&recording);
	return ret;
}

/* What the tables found in @event is what perf's parser finds, there or in its foreign copy. */
static int compare_sample(const struct perf_sample *sample, const union perf_event *event, u64 type)
{
	const struct branch_entry *branch =
		sample->branch_stack ? perf_sample__branch_entries((void *)sample) : NULL;
	const struct {
		u64		bit;
		const char	*name;
		u64		value;
	} values[] = {
		{ PERF_SAMPLE_IDENTIFIER, "identifier", sample->id },
		{ PERF_SAMPLE_IP, "ip", sample->ip },
		{ PERF_SAMPLE_TID, "pid", sample->pid },
		{ PERF_SAMPLE_TID, "tid", sample->tid },
		{ PERF_SAMPLE_TIME, "time", sample->time },
		{ PERF_SAMPLE_ADDR, "addr", sample->addr },
		{ PERF_SAMPLE_ID, "id", sample->id },
		{ PERF_SAMPLE_STREAM_ID, "stream_id", sample->stream_id },
		{ PERF_SAMPLE_CPU, "cpu", sample->cpu },
		{ PERF_SAMPLE_PERIOD, "period", sample->period },
		{ PERF_SAMPLE_READ, "time_running", sample->read.time_running },
		{ PERF_SAMPLE_CALLCHAIN, "callchain",
		  sample->callchain ? sample->callchain->ips[0] : 0 },
		{ PERF_SAMPLE_RAW, "raw_size", sample->raw_size },
		{ PERF_SAMPLE_BRANCH_STACK, "to", branch ? branch->to : 0 },
		{ PERF_SAMPLE_BRANCH_STACK, "cycles", branch ? branch->flags.cycles : 0 },
		{ PERF_SAMPLE_BRANCH_STACK, "priv", branch ? branch->flags.priv : 0 },
		{ PERF_SAMPLE_REGS_USER, "regs",
		  sample->user_regs ? sample->user_regs->regs[0] : 0 },
		{ PERF_SAMPLE_STACK_USER, "dyn_size", sample->user_stack.size },
		{ PERF_SAMPLE_WEIGHT, "weight", sample->weight },
		{ PERF_SAMPLE_WEIGHT_STRUCT, "weight",
		  sample->weight | (u64)sample->ins_lat << 32 | (u64)sample->weight3 << 48 },
		{ PERF_SAMPLE_DATA_SRC, "data_src", sample->data_src },
		{ PERF_SAMPLE_TRANSACTION, "transaction", sample->transaction },
		{ PERF_SAMPLE_PHYS_ADDR, "phys_addr", sample->phys_addr },
		{ PERF_SAMPLE_CGROUP, "cgroup", sample->cgroup },
		{ PERF_SAMPLE_DATA_PAGE_SIZE, "data_page_size", sample->data_page_size },
		{ PERF_SAMPLE_CODE_PAGE_SIZE, "code_page_size", sample->code_page_size },
		{ PERF_SAMPLE_AUX, "aux_size", sample->aux_sample.size },
	};

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		if (type & values[i].bit && find(values[i].name).value != values[i].value) {
			pr_debug("%s differs in a sample of %u bytes\n", values[i].name,
				 event->header.size);
			return TEST_FAIL;
		}
	}
	return TEST_OK;
}

static void make_sample(union perf_event *event, const struct perf_event_attr *attr)
{
	u64 callchain[] = { 2, 201, 202 }, branches[] = { 1, 210, 211, 212, 0 };
	u64 regs[] = { 221, 222, 223 }, opaque[] = { 231, 232 }, members[] = { 1, 6, 3, 4, 5, 6 };
	struct regs_dump dump = { .abi = PERF_SAMPLE_REGS_ABI_64, .mask = 0x31, .regs = regs };
	struct perf_sample sample = {
		.ip = 1, .pid = 2, .tid = 3, .time = 4, .addr = 5, .id = 6, .stream_id = 7,
		.cpu = 8, .period = 9, .weight = 10, .ins_lat = 11, .weight3 = 12, .data_src = 13,
		.transaction = 14, .phys_addr = 15, .cgroup = 16, .data_page_size = 17,
		.code_page_size = 18, .raw_size = 12, .raw_data = opaque,
		.read = { .time_running = 19, .one = { .value = 20, .id = 6 } },
		.callchain = (void *)callchain, .branch_stack = (void *)branches,
		.user_regs = &dump, .intr_regs = &dump,
		.user_stack = { .size = sizeof(opaque), .data = (void *)opaque },
		.aux_sample = { .size = sizeof(opaque), .data = opaque },
	};
	struct branch_flags flags = { .cycles = 0x1234, .priv = 1 };

	memcpy(&branches[4], &flags, sizeof(flags));
	if (attr->read_format & PERF_FORMAT_GROUP) {
		sample.read.group.nr = 2;
		sample.read.group.values = (void *)members;
	}
	event->header.type = PERF_RECORD_SAMPLE;
	event->header.size = perf_event__sample_event_size(&sample, attr->sample_type,
							   attr->read_format,
							   attr->branch_sample_type);
	perf_event__synthesize_sample(event, attr->sample_type, attr->read_format,
				      attr->branch_sample_type, &sample);
}

static int parse_and_compare(struct evsel *evsel, union perf_event *event, bool needs_swap)
{
	struct perf_sample sample;
	int ret;

	TEST_ASSERT_VAL("perf can't parse it",
			!__evsel__parse_sample(evsel, event, &sample, needs_swap));
	ret = compare_sample(&sample, event, evsel->core.attr.sample_type);
	perf_sample__exit(&sample);
	return ret;
}

static int check_sample(const struct data_recording *recording, struct evsel *evsel)
{
	static union perf_event event, other;
	u64 type = evsel->core.attr.sample_type;
	struct data_walk walk;

	memset(&event, 0, sizeof(event));
	make_sample(&event, &evsel->core.attr);
	data_walk__init(&walk, recording, false, NULL);
	TEST_ASSERT_VAL("not exact", data_walk__is_exact_record(&walk, &event));

	if (round_trip(recording, &event, (u64 *)&other,
		       (type & PERF_SAMPLE_STACK_USER ? DATA_UNKNOWN_STACK : 0) |
		       (type & PERF_SAMPLE_AUX ? DATA_UNKNOWN_AUX : 0)) ||
	    parse_and_compare(evsel, &event, false))
		return TEST_FAIL;

	/* As a session takes in a foreign sample */
	other.header = event.header;
	mem_bswap_64(other.sample.array, event.header.size - sizeof(event.header));
	if (parse_and_compare(evsel, &other, true))
		return TEST_FAIL;

	event.header.size += sizeof(u64);
	TEST_ASSERT_VAL("a long sample is exact", !data_walk__is_exact_record(&walk, &event));
	event.header.size -= sizeof(u64);

	while (event.header.size--) {
		memcpy(&other, &event, RECORD_WORDS * sizeof(u64));
		TEST_ASSERT_EQUAL("cut", data_swap__record(recording, &other, false), -EINVAL);
		TEST_ASSERT_VAL("half swapped",
				!memcmp(&other, &event, RECORD_WORDS * sizeof(u64)));
	}
	return TEST_OK;
}

static int check_sample_type(u64 type, u64 read_format)
{
	struct perf_event_attr attr = {
		.sample_type		= type,
		.read_format		= read_format | PERF_FORMAT_ID |
					  PERF_FORMAT_TOTAL_TIME_RUNNING,
		.branch_sample_type	= PERF_SAMPLE_BRANCH_HW_INDEX,
		.sample_regs_user	= 0x31,
		.sample_regs_intr	= 0x31,
	};
	struct evsel *evsel = evsel__new(&attr);
	struct data_recording recording;
	int ret = TEST_FAIL;

	pr_debug2("sample_type %#" PRIx64 ", read_format %#" PRIx64 "\n", type, read_format);
	data_recording__init(&recording);
	if (evsel && data_recording__add_event(&recording, &attr, sizeof(attr), NULL, 0))
		ret = check_sample(&recording, evsel);
	data_recording__exit(&recording);
	evsel__put(evsel);
	return ret;
}

static int test__samples(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const u64 all = (PERF_SAMPLE_MAX - 1) & ~PERF_SAMPLE_WEIGHT;

	for (u64 bit = 1; bit < PERF_SAMPLE_MAX; bit <<= 1) {
		if (check_sample_type(bit, 0) || check_sample_type(all & ~bit, 0))
			return TEST_FAIL;
	}
	for (u64 read_format = 0; read_format < PERF_FORMAT_MAX; read_format++) {
		if (check_sample_type(all, read_format))
			return TEST_FAIL;
	}
	return TEST_OK;
}

static int test__features(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const struct {
		int	feature;
		u32	first;
		int	result;
		bool	is_swapped;
	} cases[] = {
		{ HEADER_NRCPUS, 4, 0, true },
		{ HEADER_HOSTNAME, 4, 0, true },
		{ HEADER_HOSTNAME, 5, -EINVAL, false },
		{ HEADER_TRACING_DATA, 1, 0, false },
		{ HEADER_BPF_BTF, 0, 0, false },
		{ HEADER_BPF_BTF, 1, DATA_UNKNOWN_BPF, false },
		{ HEADER_LAST_FEATURE, 1, DATA_UNKNOWN_FEATURE, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		u32 first = cases[i].first, bytes[2] = { first };
		int result = data_swap__feature(NULL, cases[i].feature, bytes, sizeof(bytes),
						false);

		pr_debug2("case %zu\n", i);
		TEST_ASSERT_EQUAL("result", result, cases[i].result);
		if (cases[i].is_swapped)
			first = bswap_32(first);
		TEST_ASSERT_VAL("bytes", bytes[0] == first);
	}
	return TEST_OK;
}

static struct test_case data_format_tests[] = {
	TEST_CASE("Every record type, feature and sample field has a table", complete),
	TEST_CASE("The attr's table matches its struct", attr),
	TEST_CASE("The records' tables match their structs", records),
	TEST_CASE("The sample's table matches the parser", samples),
	TEST_CASE("A feature is swapped, or said not to be", features),
	{ .name = NULL, }
};

struct test_suite suite__data_format = {
	.desc = "perf.data layout tables",
	.test_cases = data_format_tests,
};
