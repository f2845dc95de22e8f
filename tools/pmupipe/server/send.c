// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/socket.h>

#include "send.h"
#include "util/buffer.h"

static void add_u32(struct buffer *command, struct line line, uint32_t value)
{
	value = line.big_endian ? htobe32(value) : value;
	buffer_add(command, &value, sizeof(value));
}

static bool send_and_free(struct line line, struct buffer *command)
{
	ssize_t sent = send(line.fd, command->data, command->used, MSG_NOSIGNAL | MSG_DONTWAIT);
	/* A client that has left may still have packets for us to read. */
	bool taken = sent == (ssize_t)command->used || (sent < 0 && errno != EAGAIN);

	free(command->data);
	return taken;
}

bool send_empty_commands(struct line line, const uint32_t *types)
{
	struct buffer command = {};

	for (; *types; types++) {
		add_u32(&command, line, *types);
		add_u32(&command, line, 0);
	}
	return send_and_free(line, &command);
}

bool send_selection_of_all(struct line line, const struct pmupipe_directory *directory,
			   uint32_t period_us)
{
	struct buffer command = {}, uids = {};

	for (size_t i = 0; i < directory->nr_categories; i++) {
		const struct pmupipe_dir_category *category = &directory->categories[i];

		for (size_t j = 0; j < category->nr_counters; j++) {
			const struct pmupipe_dir_counter *counter = &category->counters[j];

			for (unsigned int uid = counter->uid; uid <= counter->max_uid; uid++)
				buffer_add(&uids, &(uint16_t) { line.big_endian ? htobe16(uid) : uid },
					   sizeof(uint16_t));
		}
	}
	if (!uids.used)
		return true;

	add_u32(&command, line, PMUPIPE_PKT_SELECTION);
	add_u32(&command, line, sizeof(period_us) + uids.used);
	add_u32(&command, line, period_us);
	buffer_add(&command, uids.data, uids.used);
	free(uids.data);
	return send_and_free(line, &command);
}
