// SPDX-License-Identifier: MIT
/* A line for each packet, and an indented one for each record or message in it. */
#include "codec/directory.h"
#include "codec/metadata.h"
#include "codec/selection.h"
#include "codec/spans.h"
#include "codec/timeline.h"
#include "dump.h"

static void print_metadata(const struct peer *peer, struct pmupipe_packet *packet)
{
	struct pmupipe_metadata metadata;

	if (pmupipe_get_metadata(&packet->body, &metadata)) {
		packet->body.failed = true;
		return;
	}
	printf(" pid=%u largest_packet=%u byte_order=%s", metadata.pid, metadata.largest_packet,
	       packet->body.big_endian ? "big" : "little");
	print_name(" info=", metadata.info);
	print_name(" hardware=", metadata.hardware);
	print_name(" software=", metadata.software);
	print_name(" process=", metadata.process);
}

static void print_groups(const char *what, const char *unit, const struct pmupipe_dir_group *groups,
			 size_t nr_groups)
{
	for (size_t i = 0; i < nr_groups; i++) {
		printf("\n  %s uid=%u %s=%u", what, groups[i].uid, unit, groups[i].count);
		print_name(" name=", groups[i].name);
	}
}

static void print_counter(const char *category, const struct pmupipe_dir_counter *counter)
{
	printf("\n  counter uids=%u-%u device=%u set=%u %s %s multiplier=%g", counter->uid,
	       counter->max_uid, counter->device, counter->set,
	       counter->absolute ? "absolute" : "delta", counter->step ? "step" : "linear",
	       counter->multiplier);
	print_name(" category=", category);
	print_name(" units=", counter->units ?: "");
	print_name(" name=", counter->name);
	print_name(" description=", counter->description);
}

static void print_directory(const struct peer *peer, struct pmupipe_packet *packet)
{
	struct pmupipe_directory directory;

	if (pmupipe_get_directory(&packet->body, &directory)) {
		packet->body.failed = true;
		return;
	}
	print_groups("device", "cores", directory.devices, directory.nr_devices);
	print_groups("set", "count", directory.sets, directory.nr_sets);
	for (size_t i = 0; i < directory.nr_categories; i++)
		for (size_t j = 0; j < directory.categories[i].nr_counters; j++)
			print_counter(directory.categories[i].name,
				      &directory.categories[i].counters[j]);
	pmupipe_free_decoded_directory(&directory);
}

static void print_selection(const struct peer *peer, struct pmupipe_packet *packet)
{
	struct pmupipe_reader body = packet->body;
	const char *before = " uids=";
	uint16_t uid;

	if (packet->type == PMUPIPE_PKT_SELECTION)
		printf(" period_us=%u", pmupipe_get_selection_period(&body));
	else
		printf(" job=%" PRIu64, pmupipe_get_u64(&body));
	for (; pmupipe_get_selected_uid(&body, &uid); before = ",")
		printf("%s%u", before, uid);
}

static void print_values(const struct peer *peer, struct pmupipe_packet *packet)
{
	uint64_t value;
	uint16_t uid;

	printf(" %" PRIu64, pmupipe_get_u64(&packet->body));
	if (packet->type != PMUPIPE_PKT_SAMPLE)
		printf(" job=%" PRIu64, pmupipe_get_u64(&packet->body));
	while (pmupipe_get_pair(packet, &uid, &value))
		printf(" %u=%" PRIu64, uid, value);
}

static void print_timeline_directory(const struct peer *peer, struct pmupipe_packet *packet)
{
	if (!packet->body.failed)
		printf(" thread_id_bytes=%u", peer->thread_id_bytes);
}

static void print_messages(const struct peer *peer, struct pmupipe_packet *packet)
{
	static const char *const kinds[] = {
		"label", "entity", "event_class", "relationship", "event",
	};
	static const char *const links[] = { "retention", "execution", "data", "label" };
	struct pmupipe_message message;

	while (pmupipe_get_message(&packet->body, peer->thread_id_bytes, &message)) {
		printf("\n  %s %" PRIx64, kinds[message.kind], message.guid);
		if (message.kind == PMUPIPE_MSG_LABEL) {
			print_name(" ", message.text);
		} else if (message.kind == PMUPIPE_MSG_EVENT_CLASS) {
			printf(" name=%" PRIx64, message.name);
		} else if (message.kind == PMUPIPE_MSG_RELATIONSHIP) {
			print_choice(links, ARRAY_SIZE(links), message.link);
			printf(" head=%" PRIx64 " tail=%" PRIx64 " attribute=%" PRIx64,
			       message.head,
			       message.tail, message.attribute);
		} else if (message.kind == PMUPIPE_MSG_EVENT) {
			printf(" %" PRIu64 " thread=%" PRIu64, message.timestamp_ns,
			       message.thread);
		}
	}
}

static void print_number(const struct peer *peer, struct pmupipe_packet *packet)
{
	printf(" %" PRIu64, pmupipe_get_u64(&packet->body));
}

static void print_setup(const struct peer *peer, struct pmupipe_packet *packet)
{
	print_name(" ", pmupipe_get_text(&packet->body));
}

static void print_run(const struct pmupipe_span_run *run)
{
	printf("\n  %s path=%u start=%" PRIu64 " end=%" PRIu64 " link=%" PRIx64,
	       run->flags & PMUPIPE_RUN_ADOPTED ? "adoption" : "run", run->path, run->start_ns,
	       run->end_ns, run->link);
	if (PMUPIPE_RUN_ENTRY(run->flags))
		printf(" entry=%u", PMUPIPE_RUN_ENTRY(run->flags));
	if (run->flags & PMUPIPE_RUN_DETACHED)
		printf(" detached nested_ns=%" PRIu64 " tid=%" PRIu64, run->nested_ns, run->tid);
	printf("%s%s", run->flags & PMUPIPE_RUN_WAS_OPEN ? " was_open" : "",
	       run->flags & PMUPIPE_RUN_CUT ? " cut" : "");
	for (unsigned int i = 0; i < PMUPIPE_MAX_EVENTS; i++)
		if (run->counted >> i & 1)
			printf(" %u=%" PRIu64, i, run->counts[i]);
}

static bool print_open(struct pmupipe_reader *body)
{
	struct pmupipe_span_open open;

	if (!pmupipe_get_span_open(body, &open))
		return false;
	printf("\n  open path=%u start=%" PRIu64 " seen=%" PRIu64, open.path, open.start_ns,
	       open.seen_ns);
	if (open.flags & PMUPIPE_OPEN_DETACHED)
		printf(" detached left_path=%u%s", open.left_path,
		       open.flags & PMUPIPE_OPEN_ENDED ? " ended" : "");
	return true;
}

static bool print_overhead(struct pmupipe_reader *body)
{
	struct pmupipe_span_overhead overhead;

	while (pmupipe_get_overhead(body, &overhead)) {
		printf("\n  overhead event=%u inside=%u", overhead.event, overhead.inside);
		for (int i = 0; i < PMUPIPE_NR_ENTRIES; i++)
			printf("%s%u", i ? "," : " around=", overhead.around[i]);
		printf(" per_name_byte=%u once=%u", overhead.per_name_byte, overhead.once);
	}
	return !body->failed;
}

static bool print_call_costs(struct pmupipe_reader *body)
{
	struct pmupipe_call_costs costs;

	while (pmupipe_get_call_costs(body, &costs))
		printf("\n  calls event=%u next=%u,%u value=%u", costs.event, costs.next[0],
		       costs.next[1], costs.value);
	return !body->failed;
}

static bool print_value(struct pmupipe_reader *body)
{
	char unit[PMUPIPE_MAX_UNIT_BYTES + 1] = {};
	struct pmupipe_span_value value;

	if (!pmupipe_get_span_value(body, &value))
		return false;
	printf("\n  value path=%u start=%" PRIu64 " amount=%" PRIu64, value.path, value.start_ns,
	       value.amount);
	print_name(" unit=", memcpy(unit, value.unit, sizeof(value.unit)));
	return true;
}

static bool print_span_record(struct pmupipe_packet *packet)
{
	struct pmupipe_span_thread thread;
	struct pmupipe_span_path path;
	struct pmupipe_span_run run;

	switch (packet->type) {
	case PMUPIPE_PKT_SPAN_THREAD:
		if (!pmupipe_get_span_thread(&packet->body, &thread))
			return false;
		printf("\n  thread %u way=%u obstacle=%u", thread.tid, thread.way, thread.obstacle);
		for (uint32_t i = 0; i < thread.nr_events; i++)
			print_name(i ? "," : " events=", thread.events[i]);
		return true;
	case PMUPIPE_PKT_SPAN_PATH:
		if (!pmupipe_get_span_path(&packet->body, &path))
			return false;
		printf("\n  path %u parent=%u", path.id, path.parent);
		print_name(" backend=", path.backend);
		if (path.kind) {
			printf(" kind=%u", path.kind);
			print_name(" type=", path.type);
			print_name(" shape=", path.shape);
		}
		print_name(" name=", path.name);
		return true;
	case PMUPIPE_PKT_SPAN_VALUE:
		return print_value(&packet->body);
	case PMUPIPE_PKT_CALL_COSTS:
		return print_call_costs(&packet->body);
	case PMUPIPE_PKT_SPAN_RUN:
		if (!pmupipe_get_span_run(&packet->body, &run))
			return false;
		print_run(&run);
		return true;
	case PMUPIPE_PKT_SPAN_OPEN:
		return print_open(&packet->body);
	case PMUPIPE_PKT_OVERHEAD:
		return print_overhead(&packet->body);
	case PMUPIPE_PKT_TRIGGER:
		printf("\n  trigger at=%" PRIu64, pmupipe_get_u64(&packet->body));
		print_name(" reason=", pmupipe_get_text(&packet->body));
		return !packet->body.failed;
	default:
		printf("\n  packet type=0x%08x bytes=%zu", packet->type, packet->body.size);
		return true;
	}
}

static void print_spans(const struct peer *peer, struct pmupipe_packet *packet)
{
	struct pmupipe_packet record;
	bool sound = true;
	uint32_t causes;

	printf(" ring=%u", pmupipe_get_u32(&packet->body));
	causes = pmupipe_get_u32(&packet->body);
	printf(" drops=%" PRIu64, pmupipe_get_u64(&packet->body));
	if (causes)
		printf(" drop_causes=%#x", causes);
	while (sound && pmupipe_get_packet(&packet->body, &record))
		sound = print_span_record(&record);
	packet->body.failed |= !sound || pmupipe_left(&packet->body);
}

static const struct printer {
	uint32_t type;
	const char *name;
	void (*print)(const struct peer *peer, struct pmupipe_packet *packet);
} printers[] = {
	{ PMUPIPE_PKT_METADATA, "stream_metadata", print_metadata },
	{ PMUPIPE_PKT_ACK, "connection_ack" },
	{ PMUPIPE_PKT_DIRECTORY, "counter_directory", print_directory },
	{ PMUPIPE_PKT_REQUEST_DIRECTORY, "request_counter_directory" },
	{ PMUPIPE_PKT_SELECTION, "periodic_selection", print_selection },
	{ PMUPIPE_PKT_JOB_SELECTION, "per_job_selection", print_selection },
	{ PMUPIPE_PKT_ACTIVATE_TIMELINE, "activate_timeline" },
	{ PMUPIPE_PKT_DEACTIVATE_TIMELINE, "deactivate_timeline" },
	{ PMUPIPE_PKT_SAMPLE, "periodic_capture", print_values },
	{ PMUPIPE_PKT_PRE_JOB, "pre_job_capture", print_values },
	{ PMUPIPE_PKT_POST_JOB, "post_job_capture", print_values },
	{ PMUPIPE_PKT_TIMELINE_DIRECTORY, "timeline_directory", print_timeline_directory },
	{ PMUPIPE_PKT_TIMELINE, "timeline_messages", print_messages },
	{ PMUPIPE_PKT_RECORDER_HELLO, "recorder_hello" },
	{ PMUPIPE_PKT_DROPS, "drops", print_number },
	{ PMUPIPE_PKT_SPAN_SETUP, "span_setup", print_setup },
	{ PMUPIPE_PKT_SPANS, "spans", print_spans },
};

static const struct printer *find_printer(uint32_t type)
{
	for (size_t i = 0; i < ARRAY_SIZE(printers); i++)
		if (printers[i].type == type)
			return &printers[i];
	return NULL;
}

void dump_packet(void *context, struct peer *peer, struct pmupipe_packet *packet, bool after_hole)
{
	const struct printer *printer = find_printer(packet->type);

	if (after_hole)
		printf("client %" PRIu64 " packets are missing from the file\n", peer->number);
	printf("client %" PRIu64 " ", peer->number);
	if (printer)
		fputs(printer->name, stdout);
	else
		printf("packet type=0x%08x bytes=%zu", packet->type, packet->body.size);
	if (printer && printer->print)
		printer->print(peer, packet);
	puts(packet->body.failed ? " (malformed)" : "");
}
