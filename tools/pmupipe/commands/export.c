// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "commands.h"
#include "destination.h"
#include "output/export.h"
#include "read/content.h"
#include "read/input.h"
#include "read/suspects.h"
#include "util/options.h"
#include "util/tree.h"

static const struct syntax syntax = {
	"Usage: pmupipe export [FILE] --format csv|chrome|pipe [OPTIONS]\n"
	"Converts a capture (" DEFAULT_CAPTURE "; - is standard input), or one of Arm NN's.\n"
	"\n"
	"  -f, --format csv    a row for each PMU sample\n"
	"    --table TABLE     samples, threads, spans, or counters (of clients); without\n"
	"                      a PMU, the default is counters if there are any, or spans\n"
	"  -f, --format chrome spans, threads and counter tracks, for Perfetto's UI\n"
	"  -f, --format pipe   the PMU samples as a client stream of Arm NN's protocol\n"
	"    --client N        what a client sent instead (the default without a PMU)\n"
	"  -o, --output OUT    instead of standard output\n",
	":hf:o:",
	(const struct option[]) {
		{ "format", required_argument, NULL, 'f' },
		{ "table", required_argument, NULL, 't' },
		{ "client", required_argument, NULL, 'c' },
		{ "output", required_argument, NULL, 'o' },
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

#define NO_CLIENT	(-1L)

enum export_format { FORMAT_CSV, FORMAT_CHROME, FORMAT_PIPE };

struct request {
	enum export_format format;
	bool (*export_table)(struct capture *capture, FILE *out);
	long client;
	const char *output;
	size_t nr_other_clients;	/* with data, that the default leaves out */
};

static void choose_table(struct request *request, const char *name)
{
	if (!strcmp(name, "samples"))
		request->export_table = export_csv_samples;
	else if (!strcmp(name, "threads"))
		request->export_table = export_csv_threads;
	else if (!strcmp(name, "counters"))
		request->export_table = export_csv_counters;
	else if (!strcmp(name, "spans"))
		request->export_table = export_csv_spans;
	else
		errx(EXIT_USAGE, "unknown table '%s': choose samples, threads, counters or spans",
		     name);
}

static enum export_format parse_format(const char *name)
{
	if (!name)
		errx(EXIT_USAGE, "no format: add --format csv, chrome or pipe");
	if (!strcmp(name, "csv"))
		return FORMAT_CSV;
	if (!strcmp(name, "chrome"))
		return FORMAT_CHROME;
	if (!strcmp(name, "pipe"))
		return FORMAT_PIPE;
	errx(EXIT_USAGE, "unknown format '%s': choose csv, chrome or pipe", name);
}

static struct request parse_request(int argc, char **argv)
{
	struct request request = { .client = NO_CLIENT, .output = "-" };
	const char *format = NULL;
	int option;

	while ((option = next_option(argc, argv, &syntax)) != -1) {
		if (option == 't')
			choose_table(&request, optarg);
		else if (option == 'c')
			request.client = parse_whole("--client", optarg, 0);
		else
			*(option == 'f' ? &format : &request.output) = optarg;
	}
	request.format = parse_format(format);
	if ((request.export_table && request.format != FORMAT_CSV) ||
	    (request.client != NO_CLIENT && request.format != FORMAT_PIPE))
		errx(EXIT_USAGE, "--table goes with --format csv, and --client with --format pipe");
	return request;
}

/* Returns the content of all clients, and chooses the first that has any. */
static unsigned int survey_clients(struct request *request, struct capture *capture)
{
	unsigned int all = 0;
	void *seen = NULL;
	struct item item;

	while (capture_next(capture, &item)) {
		unsigned int content = item.kind == ITEM_PACKET ? content_of(item.packet) : 0;

		all |= content;
		if (request->format != FORMAT_PIPE || !(content & ~CONTENT_DROPS) ||
		    tree_find(seen, item.client))
			continue;
		request->nr_other_clients += !!seen;
		request->client = seen ? MIN(request->client, item.client) : item.client;
		tree_get(&seen, item.client, sizeof(uint64_t));
	}
	tdestroy(seen, free);
	capture_rewind(capture);
	return all;
}

static void fit_request(struct request *request, struct capture *capture)
{
	const struct description *description = &capture->description;
	unsigned int content;

	if (request->client != NO_CLIENT && !description_has_peer(description, request->client))
		errx(EXIT_FAILURE, "there is no client %ld: 'pmupipe report --json' lists them",
		     request->client);
	if (request->export_table || request->client != NO_CLIENT ||
	    request->format == FORMAT_CHROME)
		return;
	request->export_table = export_csv_samples;
	if (description->nr_events || !description->peers)
		return;
	request->client = 0;
	content = survey_clients(request, capture);
	request->export_table = content & CONTENT_SPANS && !(content & CONTENT_VALUES) ?
				export_csv_spans : export_csv_counters;
}

static void warn_of_nothing(const struct request *request, const char *path)
{
	const char *lack = "no PMU samples: record without --no-pmu, or choose another --table";

	if (request->format == FORMAT_CHROME)
		lack = "no samples, spans or counters: record without --no-pmu, or add spans";
	else if (request->format == FORMAT_PIPE && request->client != NO_CLIENT)
		lack = "no spans or counters of that client: choose another --client";
	else if (request->format == FORMAT_PIPE)
		lack = "no PMU samples: record without --no-pmu, or choose a --client";
	else if (request->export_table == export_csv_counters)
		lack = "no counters of clients: choose another --table";
	else if (request->export_table == export_csv_spans)
		lack = "no spans: add PMUPIPE_SPAN() to the program, or choose another --table";
	warnx("nothing to export, since %s has %s", path, lack);
}

int cmd_export(int argc, char **argv)
{
	struct request request = parse_request(argc, argv);
	const char *path = capture_operand(argc, argv);
	struct capture *capture = strcmp(request.output, "-") ? input_open(path) :
								input_open_to_print(path);
	bool has_data;
	FILE *out;

	silence_hide(capture);
	fit_request(&request, capture);
	if (request.format == FORMAT_PIPE && request.client == NO_CLIENT &&
	    capture_is_multiplexed(capture))
		errx(EXIT_FAILURE,
		     "its events took turns, which the pipe protocol cannot say: use --format csv, or record with --no-multiplex");
	out = destination_open(request.output, "-o");
	if (request.format == FORMAT_CSV)
		has_data = request.export_table(capture, out);
	else if (request.format == FORMAT_CHROME)
		has_data = export_chrome(capture, out);
	else if (isatty(fileno(out)))
		errx(EXIT_USAGE, "this format is binary: redirect it, or name a file with -o");
	else if (request.client == NO_CLIENT)
		has_data = export_pipe_samples(capture, out);
	else
		has_data = export_pipe_client(capture, request.client, out);
	destination_close(out, request.output, "-o");
	if (!has_data)
		warn_of_nothing(&request, path);
	if (request.nr_other_clients)
		warnx("a stream holds one client, so this is client %ld and leaves out %zu more: choose with --client",
		      request.client, request.nr_other_clients);
	input_close(capture, path);
	return EXIT_SUCCESS;
}
