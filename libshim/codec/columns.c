// SPDX-License-Identifier: MIT
#include "columns.h"
#include "packet.h"

#define MAX_SHAPES	255
#define TIMESTAMP_BYTES	sizeof(uint64_t)

/* The packets of one type and length. */
struct shape {
	struct pmupipe_pkt_header header;
	size_t nr;
	size_t next;	/* where the next one's first byte is; each other is @nr further on */
};

struct layout {
	struct shape shapes[MAX_SHAPES];
	uint32_t nr_shapes;
	uint32_t nr_packets;
	uint64_t last_ns;
};

/* Returns where the last column ends. */
static size_t place_columns(struct layout *layout, size_t at)
{
	for (uint32_t i = 0; i < layout->nr_shapes; i++) {
		layout->shapes[i].next = at;
		at += layout->shapes[i].nr * layout->shapes[i].header.length;
	}
	return at;
}

static uint32_t find_shape(const struct layout *layout, const struct pmupipe_packet *packet)
{
	uint32_t i = 0;

	while (i < layout->nr_shapes && (layout->shapes[i].header.type != packet->type ||
					 layout->shapes[i].header.length != packet->body.size))
		i++;
	return i;
}

static bool count_shapes(struct layout *layout, struct pmupipe_reader packets)
{
	struct pmupipe_packet packet;

	for (; pmupipe_get_packet(&packets, &packet); layout->nr_packets++) {
		uint32_t i = find_shape(layout, &packet);

		if (i == MAX_SHAPES || packet.body.size < TIMESTAMP_BYTES)
			return false;
		layout->nr_shapes += i == layout->nr_shapes;
		layout->shapes[i].header.type = packet.type;
		layout->shapes[i].header.length = packet.body.size;
		layout->shapes[i].nr++;
	}
	return !pmupipe_left(&packets);
}

static void scatter(uint8_t *to, size_t stride, const void *from, size_t bytes)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < bytes; i++, to += stride)
		*to = ((const uint8_t *)from)[i];
}

size_t pmupipe_to_columns(uint8_t *to, const uint8_t *from, size_t bytes,
			  struct pmupipe_main_columns *longest)
{
	struct pmupipe_writer head = { to, PMUPIPE_COLUMNS_MAX_BYTES };
	struct pmupipe_reader packets = { from, bytes };
	struct pmupipe_packet packet;
	struct layout layout = {};
	size_t end;

	if (bytes > PMUPIPE_CHUNK_MAX_BYTES || !count_shapes(&layout, packets))
		return 0;
	pmupipe_put_u32(&head, layout.nr_shapes);
	pmupipe_put_u32(&head, layout.nr_packets);
	for (uint32_t i = 0; i < layout.nr_shapes; i++)
		pmupipe_put(&head, &layout.shapes[i].header, PMUPIPE_PKT_HEADER_BYTES);
	end = place_columns(&layout, head.used + layout.nr_packets);
	*longest = (struct pmupipe_main_columns) {};
	for (struct shape *shape = layout.shapes; shape < layout.shapes + layout.nr_shapes; shape++)
		if (shape->nr > longest->bytes)
			*longest = (struct pmupipe_main_columns) {
				shape->next,
				shape->next + shape->nr * shape->header.length,
				shape->nr,
			};

	for (uint8_t *index = to + head.used; pmupipe_get_packet(&packets, &packet); index++) {
		uint64_t step_ns = pmupipe_get_u64(&packet.body) - layout.last_ns;
		struct shape *shape;

		*index = find_shape(&layout, &packet);
		shape = &layout.shapes[*index];
		layout.last_ns += step_ns;
		scatter(to + shape->next, shape->nr, &step_ns, TIMESTAMP_BYTES);
		scatter(to + shape->next + TIMESTAMP_BYTES * shape->nr, shape->nr,
			packet.body.data + TIMESTAMP_BYTES, packet.body.size - TIMESTAMP_BYTES);
		shape->next++;
	}
	return end;
}

/* Returns the index of each packet's shape, or NULL unless the columns fill the rest. */
static const uint8_t *read_layout(struct layout *layout, struct pmupipe_reader columns)
{
	const uint8_t *indices;
	size_t bytes = 0;

	layout->nr_shapes = pmupipe_get_u32(&columns);
	layout->nr_packets = pmupipe_get_u32(&columns);
	if (layout->nr_shapes > MAX_SHAPES)
		return NULL;
	for (uint32_t i = 0; i < layout->nr_shapes; i++) {
		layout->shapes[i].header.type = pmupipe_get_u32(&columns);
		layout->shapes[i].header.length = pmupipe_get_u32(&columns);
	}
	indices = pmupipe_get(&columns, layout->nr_packets);
	for (uint32_t i = 0; !columns.failed && i < layout->nr_packets; i++) {
		if (indices[i] >= layout->nr_shapes ||
		    layout->shapes[indices[i]].header.length < TIMESTAMP_BYTES)
			return NULL;
		layout->shapes[indices[i]].nr++;
		bytes += PMUPIPE_PKT_HEADER_BYTES + layout->shapes[indices[i]].header.length;
	}
	if (columns.failed || bytes > PMUPIPE_CHUNK_MAX_BYTES)
		return NULL;
	return place_columns(layout, columns.at) == columns.size ? indices : NULL;
}

size_t pmupipe_from_columns(uint8_t *to, const uint8_t *from, size_t bytes)
{
	struct layout layout = {};
	const uint8_t *indices = read_layout(&layout, (struct pmupipe_reader) { from, bytes });
	uint8_t *next = to;

	for (uint32_t i = 0; indices && i < layout.nr_packets; i++) {
		struct shape *shape = &layout.shapes[indices[i]];
		struct pmupipe_pkt_sample *packet = (void *)next;
		const uint8_t *column = from + shape->next++;
		size_t stride = shape->nr;

		packet->header = shape->header;
		next += PMUPIPE_PKT_HEADER_BYTES;
		for (size_t left = shape->header.length; left; left--, column += stride)
			*next++ = *column;
		layout.last_ns += packet->timestamp_ns;
		packet->timestamp_ns = layout.last_ns;
	}
	return next - to;
}
