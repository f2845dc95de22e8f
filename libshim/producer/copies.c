// SPDX-License-Identifier: MIT
/* The files that hold a copy of what is sent and received. */
#include "io.h"
#include "service.h"

void pmupipe_note_file_error(struct pmupipe_service *service, enum pmupipe_direction direction,
			     int err)
{
	service->run->connection.file_err = err;
	pmupipe_log(service, "cannot write %s, so it ends here: %s",
		    direction == PMUPIPE_OUTGOING ? service->options.outgoing_file :
						    service->options.incoming_file, strerror(-err));
}

void pmupipe_connection_copy(struct pmupipe_service *service, enum pmupipe_direction direction,
			     const uint8_t *bytes, size_t length)
{
	struct pmupipe_fd *fd = &service->run->connection.copies[direction];
	struct pmupipe_keeper *keeper = &service->run->keeper;

	for (size_t done = 0; fd->open && done < length;) {
		ssize_t written = pmupipe_io_write(keeper, fd, bytes + done, length - done);

		if (written >= 0) {
			done += written;
			continue;
		}
		pmupipe_io_close(keeper, fd);
		pmupipe_note_file_error(service, direction, (int)written);
	}
}
