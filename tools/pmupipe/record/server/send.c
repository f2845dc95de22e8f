// SPDX-License-Identifier: MIT
#include <errno.h>

#include "producer/link.h"
#include "send.h"
#include "util/buffer.h"

static void add_u16(struct buffer *command, struct line line, uint16_t value)
{
	value = line.big_endian ? htobe16(value) : value;
	buffer_add(command, &value, sizeof(value));
}

static void add_u32(struct buffer *command, struct line line, uint32_t value)
{
	value = line.big_endian ? htobe32(value) : value;
	buffer_add(command, &value, sizeof(value));
}

static void add_command(struct buffer *commands, struct line line, uint32_t type, const void *body,
			size_t length)
{
	add_u32(commands, line, type);
	add_u32(commands, line, length);
	buffer_add(commands, body, length);
}

static bool send_and_free(struct line line, struct buffer *commands, int passed_fd)
{
	ssize_t sent = pmupipe_link_send(line.fd, commands->data, commands->used, passed_fd);

	free(commands->data);
	/* A client that has left may still have packets for us to read. */
	return sent == (ssize_t)commands->used || (sent < 0 && sent != -EAGAIN);
}

/* Together, so that the timeline is on before the ack lets Arm NN load a network. */
bool send_welcome(struct line line, struct welcome welcome)
{
	char text[PMUPIPE_SETUP_TEXT_BYTES];
	struct buffer commands = {};

	add_command(&commands, line, PMUPIPE_PKT_ACK, "", 0);
	if (welcome.hello)
		add_command(&commands, line, PMUPIPE_PKT_RECORDER_HELLO, "", 0);
	if (welcome.setup) {
		pmupipe_format_span_setup(text, welcome.setup);
		add_command(&commands, line, PMUPIPE_PKT_SPAN_SETUP, text, strlen(text) + 1);
	}
	if (welcome.timeline)
		add_command(&commands, line, PMUPIPE_PKT_ACTIVATE_TIMELINE, "", 0);
	return send_and_free(line, &commands, welcome.setup ? welcome.setup->fd : -1);
}

bool send_stop(struct line line)
{
	struct buffer commands = {};

	add_command(&commands, line, PMUPIPE_PKT_DEACTIVATE_TIMELINE, "", 0);
	add_command(&commands, line, PMUPIPE_PKT_SELECTION, "", 0);
	return send_and_free(line, &commands, -1);
}

bool send_selection_of_all(struct line line, const struct pmupipe_directory *directory,
			   uint32_t period_us)
{
	struct buffer command = {}, body = {};

	add_u32(&body, line, period_us);
	for (size_t i = 0; i < directory->nr_categories; i++) {
		const struct pmupipe_dir_category *category = &directory->categories[i];

		for (size_t j = 0; j < category->nr_counters; j++) {
			const struct pmupipe_dir_counter *counter = &category->counters[j];

			for (unsigned int uid = counter->uid; uid <= counter->max_uid; uid++)
				add_u16(&body, line, uid);
		}
	}
	add_command(&command, line, PMUPIPE_PKT_SELECTION, body.data, body.used);
	free(body.data);
	return send_and_free(line, &command, -1);
}
