// SPDX-License-Identifier: MIT
/* Creating and mapping the rings. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "flight.h"

#define DEFAULT_RING_BYTES	(1U << 20)

static void *map_part(const struct pmupipe_device *device, size_t bytes, int protection,
		      uint64_t offset, int *err)
{
	void *address = mmap(NULL, bytes, protection, MAP_SHARED, device->fd, (off_t)offset);

	if (address == MAP_FAILED) {
		*err = -errno;
		return NULL;
	}
	/* A forked child must not keep the capture and its counters alive. */
	madvise(address, bytes, MADV_DONTFORK);
	return address;
}

static void unmap_part(const void *address, size_t bytes)
{
	if (address)
		munmap((void *)address, bytes);
}

static int map_ring(struct pmupipe_device *device, const struct pmupipe_ioc_rings *layout,
		    unsigned int cpu)
{
	struct pmupipe_ring *ring = &device->rings[device->nr_rings];
	uint64_t base = cpu * layout->out_map_stride;
	int err = 0;

	ring->consumer = map_part(device, getpagesize(), PROT_READ | PROT_WRITE,
				  base + layout->out_consumer_offset, &err);
	/* The CPU has no ring. */
	if (err == -ENXIO)
		return 0;

	device->nr_rings++;
	ring->cpu = cpu;
	ring->producer = map_part(device, getpagesize(), PROT_READ,
				  base + layout->out_producer_offset, &err);
	ring->data = map_part(device, 2 * device->ring_bytes, PROT_READ,
			      base + layout->out_data_offset, &err);
	return err;
}

void pmupipe_device_unmap(struct pmupipe_device *device)
{
	for (unsigned int i = 0; i < device->nr_rings; i++) {
		unmap_part(device->rings[i].consumer, getpagesize());
		unmap_part(device->rings[i].producer, getpagesize());
		unmap_part(device->rings[i].data, 2 * device->ring_bytes);
	}
	free(device->rings);
	device->rings = NULL;
	device->nr_rings = 0;
}

static int map_rings(struct pmupipe_device *device, const struct pmupipe_ioc_rings *layout)
{
	int err = 0;

	device->ring_bytes = layout->ring_bytes;
	device->overwrites = layout->flags & PMUPIPE_RINGS_OVERWRITE;
	device->rings = calloc(device->nr_cpus, sizeof(*device->rings));
	if (!device->rings)
		return -ENOMEM;
	for (unsigned int cpu = 0; !err && cpu < device->nr_cpus; cpu++)
		err = map_ring(device, layout, cpu);
	if (err)
		pmupipe_device_unmap(device);
	return err;
}

static int set_sizes(struct pmupipe_ioc_rings *request, const struct pmupipe_map_options *options,
		     struct pmupipe_error *error)
{
	size_t wanted = options->ring_bytes ?: DEFAULT_RING_BYTES;

	if (wanted > PMUPIPE_RING_MAX_BYTES)
		return pmupipe_fail(error, -ERANGE, "the buffer is too large: choose at most %uM",
				    PMUPIPE_RING_MAX_BYTES >> 20);
	request->ring_bytes = PMUPIPE_RING_MIN_BYTES;
	while (request->ring_bytes < wanted)
		request->ring_bytes *= 2;

	if (options->watermark_bytes > request->ring_bytes / 2)
		return pmupipe_fail(error, -ERANGE,
				    "the watermark is too high: choose at most half of the ring");
	request->watermark_bytes = options->watermark_bytes;
	return 0;
}

static int map(struct pmupipe_device *device, const struct pmupipe_map_options *given,
	       uint32_t flags)
{
	struct pmupipe_ioc_rings request = { .size = sizeof(request), .flags = flags };
	struct pmupipe_map_options options = {};
	struct pmupipe_cpus cpus;
	int err = given ? pmupipe_sized_in(&options, given, watermark_bytes) : 0;

	if (err)
		return pmupipe_device_fail(device, err, "use options of this size");
	err = set_sizes(&request, &options, &device->error);
	if (!err && options.cpus) {
		err = pmupipe_cpus_parse(&cpus, options.cpus, device->nr_cpus, &device->error);
		request.cpus = pmupipe_cpu_set_of(&cpus);
	}
	if (err)
		return err;

	err = pmupipe_ioctl(device, PMUPIPE_IOC_RINGS, &request) ?: map_rings(device, &request);
	if (err == -ENOMEM)
		return pmupipe_fail(&device->error, err,
				    "no memory for a buffer of %uK per CPU (all captures together may take a quarter of it): choose a smaller one, or fewer CPUs",
				    request.ring_bytes >> 10);
	return err ? pmupipe_device_fail(device, err, "set up the rings") : 0;
}

int pmupipe_device_map(struct pmupipe_device *device, const struct pmupipe_map_options *options)
{
	return map(device, options, 0);
}

int pmupipe_device_map_overwriting(struct pmupipe_device *device,
				   const struct pmupipe_map_options *options)
{
	return pmupipe_device_require(device, PMUPIPE_FEATURE_FLIGHT) ?:
	       map(device, options, PMUPIPE_RINGS_OVERWRITE);
}
