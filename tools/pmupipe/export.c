// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/input.h"
#include "commands.h"
#include "export/formats.h"
#include "util/options.h"

static const struct syntax syntax = {
	"Usage: pmupipe export [FILE] --format csv|pipe [-o OUT]\n"
	"Converts a capture (" DEFAULT_CAPTURE "; - is standard input).\n"
	"\n"
	"  -f, --format csv    a row for each sample\n"
	"  -f, --format pipe   one client stream of Arm NN's profiling protocol\n"
	"  -o, --output OUT    instead of standard output\n",
	":hf:o:",
	(const struct option[]) {
		{ "format", required_argument, NULL, 'f' },
		{ "output", required_argument, NULL, 'o' },
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

static const struct format {
	const char *name;
	void (*export)(struct capture *capture, FILE *out);
	bool binary;
} formats[] = {
	{ "csv", export_csv, false },
	{ "pipe", export_pipe, true },
};

static const struct format *find_format(const char *name)
{
	if (!name)
		errx(EXIT_USAGE, "no format: add --format csv or --format pipe");
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcmp(formats[i].name, name))
			return &formats[i];
	errx(EXIT_USAGE, "unknown format '%s': choose csv or pipe", name);
}

static bool is_capture(const char *path)
{
	struct pmupipe_error error;
	struct capture *capture;
	struct stat file;
	int fd;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	capture = fd < 0 ? NULL : capture_open(fd, &error);
	if (capture)
		capture_close(capture);
	return capture;
}

static FILE *open_output(const char *path)
{
	FILE *out;

	if (!strcmp(path, "-"))
		return stdout;
	if (is_capture(path))
		errx(EXIT_FAILURE,
		     "%s is a capture, which would be lost: choose another name, or remove it",
		     path);
	out = fopen(path, "we");
	if (!out)
		errx(EXIT_FAILURE, "cannot write %s: %m: choose another place with -o", path);
	return out;
}

int cmd_export(int argc, char **argv)
{
	const char *format_name = NULL, *output = "-", *path;
	const struct format *format;
	struct capture *capture;
	int option;
	FILE *out;

	while ((option = next_option(argc, argv, &syntax)) != -1)
		*(option == 'f' ? &format_name : &output) = optarg;
	path = capture_operand(argc, argv);
	format = find_format(format_name);

	capture = input_open(path);
	out = open_output(output);
	if (format->binary && isatty(fileno(out)))
		errx(EXIT_USAGE, "this format is binary: redirect it, or name a file with -o");
	format->export(capture, out);
	if (fflush(out) || ferror(out) || (out != stdout && fclose(out)))
		errx(EXIT_FAILURE, "cannot write %s: %m: choose another place with -o",
		     out == stdout ? "the result" : output);
	input_close(capture, path);
	return EXIT_SUCCESS;
}
