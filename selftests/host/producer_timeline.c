// SPDX-License-Identifier: GPL-2.0-only
/* GUIDs, timeline messages, the graph, and its replay. */
#include <search.h>

#include "service_fixture.h"

#define NR_KNOWN_MESSAGES	17

struct model {
	uint64_t network, layers[2], workloads[2];
};

static int load(struct pmupipe_service *service, struct model *model, const char *name)
{
	return pmupipe_network_load(service, &model->network) ?:
	       pmupipe_network_add_layer(service, model->network, name, NULL, 0, model->layers) ?:
	       pmupipe_network_add_workload(service, model->network, model->layers[0], "CpuRef",
					    &model->workloads[0]) ?:
	       pmupipe_network_add_layer(service, model->network, NULL, model->layers, 1,
					 &model->layers[1]) ?:
	       pmupipe_network_add_workload(service, model->network, model->layers[1], "Npu",
					    &model->workloads[1]);
}

static void infer(struct pmupipe_service *service, const struct model *model, int nr_layers)
{
	uint64_t inference, execution;

	pmupipe_inference_begin(service, model->network, &inference);
	for (int i = 0; i < nr_layers; i++) {
		pmupipe_execution_begin(service, inference, model->workloads[i], &execution);
		pmupipe_execution_end(service, execution);
	}
	pmupipe_inference_end(service, inference);
}

/* Labels go by their text, entities by a letter in order of appearance, and events by '*'. */
static void print_guid(FILE *out, const struct heard *heard, uint64_t guid)
{
	char letter = 'A';

	for (size_t i = 0; i < heard->nr_messages; i++) {
		const struct pmupipe_message *message = &heard->messages[i];

		if (message->guid != guid) {
			letter += message->kind == PMUPIPE_MSG_ENTITY;
			continue;
		}
		if (message->kind == PMUPIPE_MSG_LABEL)
			fprintf(out, " %s", message->text);
		else if (message->kind == PMUPIPE_MSG_EVENT_CLASS)
			print_guid(out, heard, message->name);
		else
			fprintf(out, " %c", message->kind == PMUPIPE_MSG_ENTITY ? letter : '*');
		return;
	}
	fputs(guid ? " ?" : " 0", out);
}

/* What follows the well-known labels, as text. */
static const char *transcript(const struct heard *heard)
{
	static const char *const kinds[] = { "label", "entity", "class", NULL, "event" };
	static const char *const links[] = { "own", "mark", "data", "tag" };
	static char text[4096];
	FILE *out = fmemopen(text, sizeof(text), "w");

	for (size_t i = NR_KNOWN_MESSAGES; i < heard->nr_messages; i++) {
		const struct pmupipe_message *message = &heard->messages[i];

		fputs(kinds[message->kind] ?: links[message->link], out);
		if (message->kind == PMUPIPE_MSG_RELATIONSHIP) {
			print_guid(out, heard, message->head);
			print_guid(out, heard, message->tail);
			print_guid(out, heard, message->attribute);
		} else if (message->kind != PMUPIPE_MSG_EVENT) {
			print_guid(out, heard, message->guid);
		}
		fputs("; ", out);
	}
	fclose(out);
	return text;
}

static const char *expected_transcript(void)
{
	static char text[2048];

	snprintf(text, sizeof(text),
		 "entity A; tag A network type; event; mark A * start_of_life; label %d; tag A %d processId; %s%s%s%s%s%s%s",
		 getpid(), getpid(),
		 "entity B; label conv; tag B conv name; tag B layer type; own A B child; ",
		 "entity C; tag C workload type; label CpuRef; tag C CpuRef backendId; own B C child; ",
		 "entity D; label <Unnamed>; tag D <Unnamed> name; tag D layer type; own A D child; own B D connection; ",
		 "entity E; tag E workload type; label Npu; tag E Npu backendId; own D E child; ",
		 "entity F; tag F inference type; own A F execution_of; event; mark F * start_of_life; ",
		 "entity G; tag G workload_execution type; own F G child; own C G execution_of; event; mark G * start_of_life; ",
		 "event; mark G * end_of_life; event; mark F * end_of_life; ");
	return text;
}

static int compare_guids(const void *one, const void *other)
{
	uint64_t left = *(const uint64_t *)one, right = *(const uint64_t *)other;

	return (left > right) - (left < right);
}

static void keep_key(void *key)
{
}

/* No relationship names what has not been declared, and only labels are declared twice. */
static bool is_self_contained(const struct heard *heard)
{
	void *declared = NULL;
	bool sound = true;

	for (size_t i = 0; i < heard->nr_messages; i++) {
		const struct pmupipe_message *message = &heard->messages[i];

		if (message->kind == PMUPIPE_MSG_RELATIONSHIP)
			sound &= tfind(&message->head, &declared, compare_guids) &&
				 tfind(&message->tail, &declared, compare_guids) &&
				 tfind(&message->attribute, &declared, compare_guids);
		sound &= message->kind == PMUPIPE_MSG_LABEL ||
			 !tfind(&message->guid, &declared, compare_guids);
		tsearch(&message->guid, &declared, compare_guids);
	}
	tdestroy(declared, keep_key);
	return sound;
}

TEST(static_guids_are_arm_nns_and_dynamic_ones_rise_by_one)
{
	uint64_t first = pmupipe_guid_dynamic();

	EXPECT_EQ(0xd53e93901e462a6e, pmupipe_guid_static(""));
	EXPECT_EQ(0x867c36f997e2b29c, pmupipe_guid_static("CpuRef"));
	EXPECT_EQ(0x934b0d760642ed86, pmupipe_guid_static("0123456789abcdef"));
	EXPECT_EQ(0xee499457a86532ef, pmupipe_guid_static(PMUPIPE_START_OF_LIFE));
	EXPECT_EQ(0x960c28b8cccdcd90, pmupipe_guid_static(PMUPIPE_END_OF_LIFE));
	EXPECT_EQ(1, first);
	EXPECT_EQ(2, pmupipe_guid_dynamic());
}

TEST_F(service, activation_sends_the_directory_and_the_known_labels_once)
{
	ASSERT_TRUE(start_live(self));
	ASSERT_TRUE(switch_timeline(self, true));
	EXPECT_EQ(443, hear_body(&self->heard, PMUPIPE_PKT_TIMELINE_DIRECTORY).size);
	EXPECT_EQ(452, hear_body(&self->heard, PMUPIPE_PKT_TIMELINE).size);
	say(&self->heard, PMUPIPE_PKT_ACTIVATE_TIMELINE);
	ASSERT_TRUE(select_uids(&self->heard, 0, 0));
	ASSERT_TRUE(finish_live(self));
	EXPECT_EQ(1, self->heard.nr_timeline_packets);
	EXPECT_EQ(NR_KNOWN_MESSAGES, self->heard.nr_messages);
}

TEST_F(service, single_messages_say_what_they_were_given)
{
	uint64_t one = pmupipe_guid_dynamic(), other = pmupipe_guid_dynamic();
	uint64_t class = pmupipe_guid_static("class"), name = pmupipe_guid_static("tick");
	const struct pmupipe_message *event;

	self->options.flags = PMUPIPE_SERVICE_TIMELINE;
	ASSERT_EQ(0, start_file_only(self));
	EXPECT_EQ(0, pmupipe_timeline_label(self->service, 0, "tick"));
	EXPECT_EQ(0, pmupipe_timeline_event_class(self->service, 0, class, name));
	EXPECT_EQ(0, pmupipe_timeline_entity(self->service, 0, one));
	EXPECT_EQ(0, pmupipe_timeline_entity(self->service, 0, other));
	EXPECT_EQ(0, pmupipe_timeline_relationship(self->service, 0, PMUPIPE_RELATIONSHIP_DATA,
						   other, one, 0));
	EXPECT_EQ(0, pmupipe_timeline_event(self->service, 0, other, class, 12345));
	EXPECT_EQ(-EINVAL, pmupipe_timeline_label(self->service, 0, "größe"));
	EXPECT_EQ(-EINVAL, pmupipe_timeline_relationship(self->service, 0, 4, one, other, 0));
	ASSERT_TRUE(finish_file(self));

	ASSERT_STREQ("label tick; class tick; entity A; entity B; data B A 0; event; mark B * tick; ",
		     transcript(&self->heard));
	event = &self->heard.messages[self->heard.nr_messages - 2];
	EXPECT_EQ(12345, event->timestamp_ns);
	EXPECT_EQ(gettid(), event->thread);
}

TEST_F(service, messages_share_packets_which_go_out_unfilled)
{
	ASSERT_TRUE(start_live(self));
	ASSERT_TRUE(switch_timeline(self, true));
	for (int i = 0; i < 10000; i++)
		ASSERT_EQ(0, pmupipe_timeline_entity(self->service, 0, i));
	EXPECT_TRUE(hear_until(&self->heard, self->heard.nr_messages == NR_KNOWN_MESSAGES + 10000));
	EXPECT_GT(1000, self->heard.nr_timeline_packets);
}

TEST_F(service, the_graph_is_arm_nns)
{
	struct model model;
	uint64_t guid;

	ASSERT_TRUE(start_live(self));
	ASSERT_TRUE(switch_timeline(self, true));
	ASSERT_EQ(0, load(self->service, &model, "conv"));
	infer(self->service, &model, 1);
	EXPECT_EQ(-EINVAL,
		  pmupipe_network_add_layer(self->service, model.network, "é", NULL, 0, &guid));
	EXPECT_EQ(-EINVAL, pmupipe_network_add_layer(self->service, 0, "x", NULL, 0, &guid));
	EXPECT_EQ(-EINVAL, pmupipe_network_add_workload(self->service, model.network,
							model.layers[0], NULL, &guid));
	pmupipe_network_unload(self->service, model.network);
	ASSERT_TRUE(finish_live(self));
	EXPECT_STREQ(expected_transcript(), transcript(&self->heard));
}

TEST_F(service, each_activation_replays_what_is_loaded_and_no_more)
{
	struct model model, unloaded;
	uint64_t inference, execution;

	ASSERT_EQ(0, load(self->service, &unloaded, "gone"));
	ASSERT_EQ(0, load(self->service, &model, "conv"));
	pmupipe_network_unload(self->service, unloaded.network);
	ASSERT_TRUE(start_live(self));
	infer(self->service, &model, 2);
	ASSERT_TRUE(switch_timeline(self, true));

	/* This one spans two activations, and the second knows nothing of it. */
	ASSERT_EQ(0, pmupipe_inference_begin(self->service, model.network, &inference));
	ASSERT_EQ(0, pmupipe_execution_begin(self->service, inference, model.workloads[0],
					     &execution));
	EXPECT_NE(0, execution);
	ASSERT_TRUE(switch_timeline(self, false));
	EXPECT_EQ(0, pmupipe_timeline_entity(self->service, 0, pmupipe_guid_dynamic()));
	ASSERT_TRUE(switch_timeline(self, true));
	EXPECT_EQ(0, pmupipe_execution_end(self->service, execution));
	EXPECT_EQ(0, pmupipe_execution_begin(self->service, inference, model.workloads[1],
					     &execution));
	EXPECT_EQ(0, execution);
	EXPECT_EQ(0, pmupipe_inference_end(self->service, inference));

	infer(self->service, &model, 1);
	ASSERT_TRUE(finish_live(self));
	EXPECT_STREQ(expected_transcript(), transcript(&self->heard));
}

TEST_F(service, owned_messages_are_replayed_until_forgotten)
{
	ASSERT_EQ(0, pmupipe_timeline_label(self->service, 1, "first"));
	ASSERT_EQ(0, pmupipe_timeline_label(self->service, 0, "passing"));
	ASSERT_EQ(0, pmupipe_timeline_label(self->service, 2, "forgotten"));
	pmupipe_timeline_forget(self->service, 2);
	pmupipe_timeline_forget(self->service, 0);
	ASSERT_EQ(0, pmupipe_timeline_label(self->service, 3, "last"));
	self->options.flags = PMUPIPE_SERVICE_TIMELINE;
	ASSERT_EQ(0, start_file_only(self));
	ASSERT_TRUE(finish_file(self));
	EXPECT_STREQ("label first; label last; ", transcript(&self->heard));
}

TEST_F(service, a_structure_larger_than_all_buffers_arrives_whole)
{
	struct model model;

	self->options.nr_buffers = 1;
	self->options.buffer_bytes = 512;
	for (int i = 0; i < 1000; i++) {
		if (i == 500) {
			ASSERT_TRUE(start_live(self));
			ASSERT_TRUE(switch_timeline(self, true));
		}
		ASSERT_EQ(0, load(self->service, &model, "conv"));
	}
	ASSERT_TRUE(finish_live(self));
	EXPECT_EQ(2000, count_typed(&self->heard, "workload"));
	EXPECT_TRUE(is_self_contained(&self->heard));
	EXPECT_EQ(0, stats_of(self->service).dropped);
}

static _Atomic bool enough;

static void *load_and_infer(void *service)
{
	struct model model;

	while (!enough && !load(service, &model, "conv")) {
		for (int i = 0; i < 3; i++)
			infer(service, &model, 2);
		pmupipe_network_unload(service, model.network);
		usleep(100);
	}
	return NULL;
}

TEST_F(service, activation_at_any_moment_leaves_nothing_dangling)
{
	pthread_t threads[2];

	self->options.nr_buffers = 4;
	self->options.buffer_bytes = 1024;
	ASSERT_TRUE(start_live(self));
	for (int i = 0; i < 2; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, load_and_infer, self->service));
	for (int round = 0; round < 40; round++) {
		say(&self->heard, PMUPIPE_PKT_ACTIVATE_TIMELINE);
		EXPECT_TRUE(hear_a(&self->heard, PMUPIPE_PKT_TIMELINE_DIRECTORY));
		EXPECT_TRUE(hear_until(&self->heard, self->heard.nr_messages > 500));
		EXPECT_TRUE(is_self_contained(&self->heard));
		say(&self->heard, PMUPIPE_PKT_DEACTIVATE_TIMELINE);
	}
	enough = true;
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

TEST_HARNESS_MAIN
