// SPDX-License-Identifier: MIT
#include "codec/span_limits.h"
#include "losses.h"
#include "util/memory.h"
#include "util/text.h"

/* Beyond PMUPIPE_DROP_*. */
#define LIBRARY_CAUSES	(2 * PMUPIPE_DROP_NO_ARENA - 1)
#define DROP_UNKNOWN	(PMUPIPE_DROP_NO_ARENA << 1)
#define DROP_PACKETS	(PMUPIPE_DROP_NO_ARENA << 2)
#define DROP_ORPHANS	(PMUPIPE_DROP_NO_ARENA << 3)

/* By bit. */
static const struct {
	const char *name, *text;
} causes[] = {
	{ "ring_full",
	  "A thread's ring was full: use fewer spans, or a faster output." },
	{ "no_ring",
	  "A thread got no ring: use spans in fewer threads, or raise ulimit -v and -f." },
	{ "depth",
	  "Spans were nested too deeply: end each one, and keep them out of deep recursion." },
	{ "names",
	  "There were too many names or paths: keep ids and other changing values out of names." },
	{ "child",
	  "A forked child could not reach the recorder: raise ulimit -n, or loosen its sandbox." },
	{ "no_memory",
	  "A program got no shared memory: raise ulimit -v, -f and -n, or loosen its sandbox." },
	{ "unknown",
	  "No cause is recorded, but mostly a ring was full: use fewer spans or names." },
	{ "packets",
	  "A program's send buffers were full: use a longer --period, or fewer timeline events." },
	{ "unannounced",
	  "The names of some spans are not in the file: record again, to a faster output." },
};

const char *drop_cause_name(unsigned int bit)
{
	return bit < ARRAY_SIZE(causes) ? causes[bit].name : NULL;
}

void losses_add(struct losses *losses, const struct client *client)
{
	losses->drops += client_drops(client);
	if (client->dropped_spans)
		losses->causes |= client->drop_causes & LIBRARY_CAUSES ?: DROP_UNKNOWN;
	losses->causes |= client->dropped_packets ? DROP_PACKETS : 0;
	losses->causes |= client->orphans ? DROP_ORPHANS : 0;
	losses->missing_bytes += client->missing_bytes;
	losses->nr_malformed += client->is_malformed;
	losses->overflowed += client->overflowed;
}

struct losses losses_of(const struct reader *reader)
{
	struct losses losses = {};

	for (size_t i = 0; i < reader->nr_clients; i++)
		losses_add(&losses, reader->clients[i]);
	return losses;
}

static char *describe_drops(const struct losses *losses)
{
	char *text = format("Programs could not deliver %s%s packets or spans.",
			    losses->causes & PMUPIPE_DROP_NO_ARENA ? "at least " : "",
			    as_count(losses->drops).text);

	for (size_t bit = 0; bit < ARRAY_SIZE(causes); bit++)
		if (losses->causes >> bit & 1)
			extend_text(&text, " %s", causes[bit].text);
	return text;
}

char *losses_describe(const struct losses *losses, enum loss_kind kind)
{
	if (kind == LOSS_DROPS && losses->drops)
		return describe_drops(losses);
	if (kind == LOSS_MISSING_BYTES && losses->missing_bytes)
		return format("The file lacks %s of what programs sent, with any number of spans. Unless it was damaged later, the output was too slow: record to a faster one.",
			      as_size(losses->missing_bytes).text);
	if (kind == LOSS_MALFORMED && losses->nr_malformed)
		return format("The recorder dropped %s client%s for malformed data, and has nothing from then on: 'pmupipe record' prints the fault, which is the program's to fix.",
			      as_count(losses->nr_malformed).text,
			      losses->nr_malformed == 1 ? "" : "s");
	if (kind == LOSS_OVERFLOW && losses->overflowed)
		return format("%s spans lost their names and counts, and are added up as %s: use fewer names, and nest less deeply.",
			      as_count(losses->overflowed).text, OVERFLOW_SPAN_NAME);
	return NULL;
}
