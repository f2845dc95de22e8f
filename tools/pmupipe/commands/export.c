// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <unistd.h>

#include "commands.h"
#include "destination.h"
#include "options.h"
#include "output/output.h"

#define for_each_format(one) \
	for (size_t one##_index = 0; ((one) = export_format_at(one##_index)); one##_index++)

struct request {
	const char *format;
	const char *table;
	bool has_client;
	uint64_t client;
	const char *output;
	char **operands;
	size_t nr_other_clients;	/* with data, that the default leaves out */
};

static char *describe_formats(void)
{
	char *text = format("\nThe formats:");
	const struct output_format *one;

	for_each_format(one)
		extend_text(&text, "\n  %-6s %s%-*s  %s", one->name,
			    one->table ? "--table " : "", one->table ? 9 : 17,
			    one->table ?: one->is_of_client ? "--client N" : "", one->summary);
	return text;
}

/* Like "a, b or c". */
static char *list_choices(bool of_tables)
{
	const struct output_format *one;
	const char *last = "";
	char *list = NULL;

	for_each_format(one) {
		const char *name = of_tables ? one->table : one->name;

		if (!name || !strcmp(name, last))
			continue;
		extend_text(&list, "%s%s", list && *list ? ", " : "", last);
		last = name;
	}
	extend_text(&list, " or %s", last);
	return list;
}

static const struct output_format *find_format(const struct request *request)
{
	bool has_format = false, has_table = !request->table;
	const struct output_format *one;

	if (!request->format)
		errx(EXIT_USAGE, "no format: add --format %s", list_choices(false));
	for_each_format(one) {
		bool is_format = !strcmp(one->name, request->format);
		bool is_table = !strcmp(one->table ?: "samples", request->table ?: "samples");

		if (is_format && is_table && (one->table || !request->table) &&
		    one->is_of_client == request->has_client)
			return one;
		has_format |= is_format;
		has_table |= is_table;
	}
	if (!has_table)
		errx(EXIT_USAGE, "unknown table '%s': choose %s", request->table,
		     list_choices(true));
	if (!has_format)
		errx(EXIT_USAGE, "unknown format '%s': choose %s", request->format,
		     list_choices(false));
	errx(EXIT_USAGE, "--table goes with --format csv, and --client with --format pipe");
}

static struct request parse_request(int argc, char **argv)
{
	struct request request = { .output = "-" };
	char *formats = describe_formats();
	const char *client = NULL;
	const struct command_option options[] = {
		OPT_PROSE("Usage: pmupipe export [FILE] --format FORMAT [OPTIONS]\n"
			  "Converts a capture (" DEFAULT_CAPTURE
			  "; - is standard input), or one of Arm NN's.\n"),
		OPT_TEXT('f', "format", "FORMAT", &request.format, "one of those below"),
		OPT_TEXT(0, "table", "TABLE", &request.table,
			 "of csv (samples; without a PMU, counters or else spans)"),
		OPT_TEXT(0, "client", "N", &client,
			 "for pipe (without a PMU, the first that has data)"),
		OPT_TEXT('o', "output", "OUT", &request.output, "instead of standard output"),
		OPT_PROSE(formats),
		{},
	};

	request.operands = parse_options(argc, argv, options, false);
	request.has_client = client;
	request.client = client ? parse_whole("--client", client, 0) : 0;
	free(formats);
	return request;
}

/* For a capture without a PMU, the default is what its clients have. */
static void choose_for_clients(struct request *request, const struct reader *reader)
{
	bool has_values = false, has_spans = false;
	size_t nr_with_data = 0;

	for (size_t i = 0; i < reader->nr_clients; i++) {
		const struct client *client = reader->clients[i];

		has_values |= client->has_values;
		has_spans |= client->has_spans;
		if ((client->has_values || client->has_spans) &&
		    (!nr_with_data++ || client->number < request->client))
			request->client = client->number;
	}
	if (!strcmp(request->format, "csv"))
		request->table = has_spans && !has_values ? "spans" : "counters";
	request->has_client = !strcmp(request->format, "pipe");
	request->nr_other_clients = request->has_client && nr_with_data ? nr_with_data - 1 : 0;
}

int cmd_export(int argc, char **argv)
{
	struct request request = parse_request(argc, argv);
	const struct output_format *chosen = find_format(&request);
	const char *path = capture_operand("export", request.operands);
	bool is_on_screen = !strcmp(request.output, "-") && isatty(STDOUT_FILENO), has_data;
	struct reader *reader = reader_open(path, !is_on_screen);
	struct output output = {};

	if (request.has_client && !reader_has_client(reader, request.client))
		errx(EXIT_FAILURE,
		     "there is no client %" PRIu64 ": 'pmupipe report --json' lists them",
		     request.client);
	if (!request.table && !request.has_client && !reader->description.nr_events &&
	    reader->nr_clients) {
		choose_for_clients(&request, reader);
		chosen = find_format(&request);
	}
	/* A heading depends on whether any events were multiplexed. */
	reader_read(reader, &(struct record_handler) {
		.coalescing = &(struct coalescing) { NO_EVENT },
	});
	if (chosen->is_binary && !chosen->is_of_client && reader->description.is_multiplexed)
		errx(EXIT_FAILURE,
		     "its events took turns, which the pipe protocol cannot say: use --format csv, or record with --no-multiplex");

	output.out = destination_open(request.output, "-o");
	if (chosen->is_binary && isatty(fileno(output.out)))
		errx(EXIT_USAGE, "this format is binary: redirect it, or name a file with -o");
	output.model = model_new(reader, NULL, NULL);
	output.client = request.client;
	has_data = output_write(chosen, output);
	destination_close(output.out, request.output, "-o");
	if (!has_data)
		warnx("nothing to export, since %s has no %s", path, chosen->lack);
	if (request.nr_other_clients)
		warnx("a stream holds one client, so this is client %" PRIu64
		      " and leaves out %zu more: choose with --client",
		      request.client, request.nr_other_clients);
	model_free(output.model);
	reader_close(reader, path);
	return EXIT_SUCCESS;
}
