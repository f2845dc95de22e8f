// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <unistd.h>

#include "messages.h"
#include "service.h"

/* A group of the structure, encoded. */
struct pmupipe_kept {
	struct pmupipe_kept *next;
	uint64_t owner;
	bool tags_process;
	size_t size;
	uint8_t bytes[];
};

/* Returns how many bytes the writer holds then. */
static size_t put_messages(struct pmupipe_writer *writer, const struct pmupipe_message *messages,
			   size_t count)
{
	for (size_t i = 0; i < count; i++)
		pmupipe_put_message(writer, &messages[i]);
	return writer->used;
}

static size_t size_of(const struct pmupipe_message *messages, size_t count)
{
	struct pmupipe_writer measure = {};

	return put_messages(&measure, messages, count);
}

static void put_directory(struct pmupipe_writer *writer, const void *unused)
{
	pmupipe_put_timeline_directory(writer);
}

static void put_labels(struct pmupipe_writer *writer, const void *unused)
{
	pmupipe_put_known_labels(writer);
}

int pmupipe_timeline_write_directory(struct pmupipe_service *service)
{
	return pmupipe_outbox_put(&service->outbox, put_directory, NULL);
}

static int send_kept(struct pmupipe_outbox *outbox, const struct pmupipe_kept *kept)
{
	struct pmupipe_message tag[2];
	size_t nr_tag = kept->tags_process ? ARRAY_SIZE(tag) : 0;
	struct pmupipe_writer writer;
	char pid[16];
	int err;

	/* Not kept with the rest, since a forked child has another. */
	if (nr_tag) {
		snprintf(pid, sizeof(pid), "%d", getpid());
		pmupipe_tag(tag, kept->owner, PMUPIPE_KNOWN_PROCESS_ID, pid);
	}
	err = pmupipe_outbox_begin_messages(outbox, kept->size + size_of(tag, nr_tag), &writer);
	if (err)
		return err;
	pmupipe_put(&writer, kept->bytes, kept->size);
	put_messages(&writer, tag, nr_tag);
	pmupipe_outbox_end_messages(outbox, &writer);
	return 0;
}

int pmupipe_timeline_catch_up(struct pmupipe_service *service)
{
	struct pmupipe_timeline *timeline = &service->timeline;

	if (timeline->owes_directory && pmupipe_timeline_write_directory(service))
		return -ENOBUFS;
	timeline->owes_directory = false;
	if (timeline->owes_labels && pmupipe_outbox_put(&service->outbox, put_labels, NULL))
		return -ENOBUFS;
	timeline->owes_labels = false;

	for (; timeline->owed; timeline->owed = timeline->owed->next) {
		int err = send_kept(&service->outbox, timeline->owed);

		if (err == -ENOBUFS)
			return err;
		pmupipe_count_drop(service, err);
	}
	return 0;
}

void pmupipe_timeline_tell_source(struct pmupipe_service *service)
{
	if (service->source && service->source->switched)
		service->source->switched(service->source, service, service->timeline.active);
}

static void set_active(struct pmupipe_service *service, bool active)
{
	struct pmupipe_timeline *timeline = &service->timeline;

	timeline->owes_directory = active;
	timeline->owes_labels = active;
	timeline->owed = active ? timeline->oldest : NULL;
	timeline->first_guid = pmupipe_draw_guids(0);
	__atomic_store_n(&timeline->active, active, __ATOMIC_RELAXED);
	pmupipe_timeline_tell_source(service);
}

int pmupipe_timeline_activate(struct pmupipe_service *service)
{
	struct pmupipe_writer labels = {};

	if (service->timeline.active)
		return 0;
	/* They are a little longer than the directory. */
	pmupipe_put_known_labels(&labels);
	if (labels.used > service->outbox.pool.largest_bytes)
		return -EMSGSIZE;
	set_active(service, true);
	return 0;
}

void pmupipe_timeline_deactivate(struct pmupipe_service *service)
{
	set_active(service, false);
}

int pmupipe_timeline_is_active(struct pmupipe_service *service)
{
	pmupipe_resume(service);
	return __atomic_load_n(&service->timeline.active, __ATOMIC_RELAXED);
}

int pmupipe_timeline_append(struct pmupipe_service *service,
			    const struct pmupipe_message *messages, size_t count)
{
	struct pmupipe_writer writer;
	int err = pmupipe_timeline_catch_up(service) ?:
		  pmupipe_outbox_begin_messages(&service->outbox, size_of(messages, count),
						&writer);

	if (err)
		return err;
	put_messages(&writer, messages, count);
	pmupipe_outbox_end_messages(&service->outbox, &writer);
	return 0;
}

static int keep(struct pmupipe_service *service, const struct pmupipe_group *group)
{
	struct pmupipe_timeline *timeline = &service->timeline;
	size_t size = size_of(group->messages, group->count);
	size_t largest = service->options.buffer_bytes ?: PMUPIPE_PKT_MAX_BYTES;
	struct pmupipe_kept *kept;

	if (PMUPIPE_PKT_HEADER_BYTES + size > largest)
		return -EMSGSIZE;
	kept = malloc(sizeof(*kept) + size);
	if (!kept)
		return -ENOMEM;
	*kept = (struct pmupipe_kept) { NULL, group->owner, group->tags_process, size };
	put_messages(&(struct pmupipe_writer) { kept->bytes, size }, group->messages, group->count);

	if (timeline->oldest)
		timeline->newest->next = kept;
	else
		timeline->oldest = kept;
	timeline->newest = kept;
	if (timeline->active && !timeline->owed)
		timeline->owed = kept;
	/* What does not fit now, the service's thread sends when it has freed a buffer. */
	pmupipe_timeline_catch_up(service);
	return 0;
}

int pmupipe_timeline_write(struct pmupipe_service *service, const struct pmupipe_group *group)
{
	const struct pmupipe_timeline *timeline = &service->timeline;
	int result = 0;

	pmupipe_enter(service);
	if (group->owner)
		result = keep(service, group) ?: 1;
	else if (timeline->active && (!group->subject || *group->subject >= timeline->first_guid))
		result = pmupipe_timeline_append(service, group->messages, group->count) ?: 1;
	pmupipe_count_drop(service, result);
	pmupipe_unlock(service);
	return result;
}

/* Owner 0 stands for all. */
static void forget(struct pmupipe_timeline *timeline, uint64_t owner)
{
	struct pmupipe_kept **link = &timeline->oldest;

	while (*link) {
		struct pmupipe_kept *kept = *link;

		if (owner && kept->owner != owner) {
			timeline->newest = kept;
			link = &kept->next;
			continue;
		}
		if (timeline->owed == kept)
			timeline->owed = kept->next;
		*link = kept->next;
		free(kept);
	}
}

void pmupipe_timeline_forget(struct pmupipe_service *service, uint64_t owner)
{
	pmupipe_lock(service);
	if (owner)
		forget(&service->timeline, owner);
	pmupipe_unlock(service);
}

void pmupipe_timeline_clear(struct pmupipe_timeline *timeline)
{
	forget(timeline, 0);
}
