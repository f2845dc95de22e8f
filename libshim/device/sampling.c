// SPDX-License-Identifier: MIT
/* Starting and stopping, and reading samples in place. */
#include <poll.h>

#include "device.h"

static int control(struct pmupipe_device *device, unsigned long command, const char *action)
{
	struct pmupipe_ioc_control request = { .size = sizeof(request) };
	int err = pmupipe_ioctl(device, command, &request);

	return err ? pmupipe_device_fail(device, err, action) : 0;
}

int pmupipe_device_start(struct pmupipe_device *device)
{
	int err = device->rings ? 0 : pmupipe_device_map(device, NULL);

	return err ?: control(device, PMUPIPE_IOC_START, "start sampling");
}

int pmupipe_device_stop(struct pmupipe_device *device)
{
	return control(device, PMUPIPE_IOC_STOP, "stop sampling");
}

int pmupipe_device_flush(struct pmupipe_device *device)
{
	return control(device, PMUPIPE_IOC_FLUSH, "take a sample");
}

int pmupipe_device_wait(struct pmupipe_device *device, int timeout_ms)
{
	struct pollfd rings = { .fd = device->fd, .events = POLLIN };
	int ready = poll(&rings, 1, timeout_ms);

	return ready < 0 ? pmupipe_device_fail(device, -errno, "wait for samples") : ready;
}

static bool next_in_ring(struct pmupipe_cursor *cursor, struct pmupipe_ring *ring)
{
	struct pmupipe_ring_item *item = &cursor->item;

	for (;;) {
		/* Up to here only: the caller reads the next sample where it lies. */
		pmupipe_ring_release(ring);
		if (!pmupipe_get_packet(&cursor->unread, &item->packet))
			return false;
		ring->tail += PMUPIPE_PKT_HEADER_BYTES + item->packet.body.size;
		pmupipe_ring_decode(&ring->decoder, item);
		if (item->kind == PMUPIPE_RING_SAMPLE) {
			item->sample.cpu = ring->cpu;
			return true;
		}
	}
}

const struct pmupipe_sample *pmupipe_device_next(struct pmupipe_device *device)
{
	struct pmupipe_cursor *cursor = &device->cursor;

	cursor->nr_cpus = device->nr_cpus;
	while (!cursor->next_ring || !next_in_ring(cursor, &device->rings[cursor->next_ring - 1])) {
		if (cursor->next_ring == device->nr_rings) {
			cursor->next_ring = 0;
			return NULL;
		}
		cursor->unread = pmupipe_ring_peek(device, &device->rings[cursor->next_ring++]);
	}
	return &cursor->item.sample;
}

int pmupipe_sample_value(const struct pmupipe_sample *sample, unsigned int event_id,
			 uint64_t *value)
{
	const struct pmupipe_cursor *cursor = (const struct pmupipe_cursor *)sample;
	struct pmupipe_packet pairs = cursor->item.packet;
	uint64_t delta;
	uint16_t uid;

	while (pmupipe_get_pair(&pairs, &uid, &delta)) {
		if (uid == (uint64_t)event_id * cursor->nr_cpus + sample->cpu) {
			*value = delta;
			return 0;
		}
	}
	return -ENODATA;
}

void pmupipe_sample_times(const struct pmupipe_sample *sample, unsigned int event_id,
			  uint64_t *counted_ns, uint64_t *waiting_ns)
{
	const struct pmupipe_cursor *cursor = (const struct pmupipe_cursor *)sample;
	const struct pmupipe_mux_times *mux = cursor->item.mux;
	uint64_t value;

	*counted_ns = 0;
	*waiting_ns = 0;
	if (!mux && !pmupipe_sample_value(sample, event_id, &value))
		*counted_ns = sample->interval_ns;
	for (unsigned int i = 0; mux && i < mux->nr; i++) {
		if (mux->events[i].uid == (uint64_t)event_id * cursor->nr_cpus + sample->cpu) {
			*counted_ns = mux->events[i].counted_ns;
			*waiting_ns = mux->events[i].waiting_ns;
		}
	}
}

static int add_stats(const struct pmupipe_device *device, unsigned int cpu,
		     struct pmupipe_stats *stats)
{
	struct pmupipe_ioc_stats request = { .size = sizeof(request), .cpu = cpu };
	int err = pmupipe_ioctl(device, PMUPIPE_IOC_STATS, &request);

	stats->due += request.out_due;
	stats->samples += request.out_samples;
	stats->lost += request.out_lost;
	stats->missed += request.out_missed;
	stats->throttled += request.out_throttled;
	stats->idle += request.out_idle;
	stats->sets = MAX(stats->sets, request.out_nr_sets);
	return err;
}

int pmupipe_device_stats(struct pmupipe_device *device, int cpu, struct pmupipe_stats *result)
{
	struct pmupipe_stats stats = {};
	int err = 0;

	if (cpu != PMUPIPE_ALL_CPUS)
		err = add_stats(device, cpu, &stats);
	else
		for (unsigned int i = 0; !err && i < device->nr_rings; i++)
			err = add_stats(device, device->rings[i].cpu, &stats);
	if (!err)
		err = pmupipe_sized_out(result, &stats, throttled);
	return err ? pmupipe_device_fail(device, err, "read the statistics") : 0;
}
