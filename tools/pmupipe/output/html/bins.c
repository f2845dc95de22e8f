// SPDX-License-Identifier: MIT
#include "bins.h"
#include "data.h"
#include "util/buffer.h"

/* The key, the start, the length, the count and the thread. Each is a LEB128, as are the values. */
#define NR_HEAD_NUMBERS		5
#define MAX_NUMBER_BYTES	10
#define CLOSEUP_PART		3
/* With cells this wide, all of a key is merged. */
#define ALL_BITS		64

static size_t bin_bytes(const struct bins *bins)
{
	return sizeof(struct bin) + bins->nr_values * sizeof(uint64_t);
}

static struct bin *nth_bin(const struct bins *bins, size_t index)
{
	return (void *)(bins->all + index * bin_bytes(bins));
}

size_t bins_max_keys(const struct bins *bins)
{
	return bins->room / ((NR_HEAD_NUMBERS + bins->nr_values) * MAX_NUMBER_BYTES);
}

void bins_init(struct bins *bins, const struct closeups *closeups, uint64_t origin_ns,
	       size_t nr_values, size_t room)
{
	/* Half as many again as could ever fit. */
	size_t capacity = room / (NR_HEAD_NUMBERS + nr_values) * 3 / 2;

	*bins = (struct bins) { closeups, origin_ns, nr_values, room, capacity };
	bins->all = zeroed(capacity + 1, bin_bytes(bins));
	bins->latest = zeroed(bins_max_keys(bins), sizeof(*bins->latest));
}

static bool belong_together(const struct bins *bins, const struct bin *one, const struct bin *other)
{
	unsigned int bits = bins->cell_bits[!!one->closeup];

	if (one->key != other->key)
		return false;
	if (bins->cell_bits[0] == ALL_BITS)
		return true;
	return bits && one->closeup == other->closeup && !one->stays_apart && !other->stays_apart &&
	       !((one->start_ns ^ other->start_ns) >> bits) &&
	       !((one->longest_ns | other->longest_ns) >> bits);
}

static void merge(const struct bins *bins, struct bin *into, const struct bin *more)
{
	into->start_ns = MIN(into->start_ns, more->start_ns);
	into->end_ns = MAX(into->end_ns, more->end_ns);
	into->longest_ns = MAX(into->longest_ns, more->longest_ns);
	into->tid = into->tid == more->tid ? into->tid : 0;
	into->count += more->count;
	for (size_t i = 0; i < bins->nr_values; i++)
		into->values[i] += more->values[i];
}

static void put_number(struct buffer *out, uint64_t number)
{
	uint8_t *at = buffer_end(out, MAX_NUMBER_BYTES);

	for (; number > 0x7f; number >>= 7)
		*at++ = number | 0x80;
	*at++ = number;
	out->used = at - out->data;
}

/* Returns how many of the bytes are for closeups. A start is a zigzag from that before it. */
static size_t encode(const struct bins *bins, struct buffer *out)
{
	uint64_t last_ns = bins->origin_ns;
	size_t in_closeups = 0;
	uint32_t last_key = 0;

	out->used = 0;
	for (size_t i = 0; i < bins->nr; i++) {
		const struct bin *bin = nth_bin(bins, i);
		int64_t distance = (int64_t)(bin->start_ns - last_ns);
		size_t before = out->used;

		put_number(out, bin->key - last_key);
		put_number(out, (uint64_t)distance << 1 ^ (uint64_t)(distance >> 63));
		put_number(out, bin->end_ns - bin->start_ns);
		put_number(out, bin->count);
		put_number(out, bin->tid);
		for (size_t j = 0; j < bins->nr_values; j++)
			put_number(out, bin->values[j]);
		last_key = bin->key;
		last_ns = bin->start_ns;
		in_closeups += bin->closeup ? out->used - before : 0;
	}
	return in_closeups;
}

static int compare_bins(const void *a, const void *b)
{
	const struct bin *left = a, *right = b;

	return (int)left->key - (int)right->key ?: compare_u64(&left->start_ns, &right->start_ns);
}

static void merge_neighbours(struct bins *bins)
{
	size_t kept = 0;

	for (size_t i = 0; i < bins->nr; i++) {
		if (kept && belong_together(bins, nth_bin(bins, kept - 1), nth_bin(bins, i)))
			merge(bins, nth_bin(bins, kept - 1), nth_bin(bins, i));
		else
			memmove(nth_bin(bins, kept++), nth_bin(bins, i), bin_bytes(bins));
	}
	bins->nr = kept;
}

/* Leaves them in @out. */
static void thin(struct bins *bins, struct buffer *out)
{
	unsigned int *bits = bins->cell_bits;

	qsort(bins->all, bins->nr, bin_bytes(bins), compare_bins);
	for (;;) {
		size_t in_closeups;

		merge_neighbours(bins);
		in_closeups = encode(bins, out);
		if (out->used <= bins->room)
			break;
		bits[in_closeups > bins->room / CLOSEUP_PART && bits[1] < bits[0]]++;
	}
	memset(bins->latest, 0, bins_max_keys(bins) * sizeof(*bins->latest));
}

void bins_add(struct bins *bins, const struct bin *head, const uint64_t *values)
{
	const struct closeup *closeup = closeups_find(bins->closeups, head->start_ns, head->end_ns);
	struct bin *bin = nth_bin(bins, bins->nr);
	size_t *latest = &bins->latest[head->key];
	struct buffer scratch = {};

	*bin = *head;
	bin->closeup = closeup ? closeup - bins->closeups->all + 1 : 0;
	bin->longest_ns = head->end_ns - head->start_ns;
	bin->count = 1;
	for (size_t i = 0; i < bins->nr_values; i++)
		bin->values[i] = values[i];
	if (*latest && belong_together(bins, nth_bin(bins, *latest - 1), bin)) {
		merge(bins, nth_bin(bins, *latest - 1), bin);
		return;
	}
	*latest = ++bins->nr;
	if (bins->nr < bins->capacity)
		return;
	thin(bins, &scratch);
	free(scratch.data);
}

json_t *bins_finish(struct bins *bins)
{
	struct buffer bytes = {};
	json_t *result;

	thin(bins, &bytes);
	result = json_pack("{s:o,s:o}", "values", json_count(bins->nr_values),
			   "bytes", data_bytes(bytes.data, bytes.used));
	free(bytes.data);
	free(bins->all);
	free(bins->latest);
	return result;
}
