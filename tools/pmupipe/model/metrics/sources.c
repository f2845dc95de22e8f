// SPDX-License-Identifier: MIT
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalog.h"
#include "device/cores.h"
#include "sources.h"
#include "spec.h"
#include "util/memory.h"
#include "util/parse.h"
#include "util/text.h"

/* Arm's largest is under 1 MiB. */
#define MAX_SPEC_BYTES	(16 << 20)
#define MAX_CORE_TYPES	16

struct specs {
	struct spec *all;
	size_t nr;
};

static const char *spec_directory(void)
{
	const char *directory = getenv(SPEC_DIRECTORY_VARIABLE);

	if (directory)
		return *directory ? directory : NULL;
	return access(SPEC_DIRECTORY, F_OK) ? NULL : SPEC_DIRECTORY;
}

bool metric_options_have_specs(const struct metric_options *options)
{
	return options->nr_specs || spec_directory();
}

void metric_options_free(struct metric_options *options)
{
	free(options->names);
	free(options->specs);
}

/* A directory may hold other JSON, such as schemas. */
static void read_spec(struct specs *specs, const char *path, bool was_named)
{
	FILE *file = fopen(path, "re");
	char start[3] = "";
	json_error_t error;
	struct spec spec;
	json_t *root;

	if (!file)
		err(EXIT_FAILURE, "cannot open %s", path);
	/* Editors on Windows put a byte order mark first. */
	if (!fread(start, sizeof(start), 1, file) || memcmp(start, "\xef\xbb\xbf", 3) != 0)
		rewind(file);
	root = json_loadf(file, 0, &error);
	fclose(file);
	if (!root)
		errx(EXIT_FAILURE, "%s is not JSON in UTF-8 (line %d: %s): use Arm's file as it is",
		     path, error.line, for_terminal(error.text));
	if (spec_open(&spec, root, path))
		*append(specs->all, specs->nr) = spec;
	else if (was_named)
		errx(EXIT_FAILURE, "%s is neither a list of events nor a telemetry file: name one of Arm's",
		     path);
}

static int compare_files(const FTSENT **left, const FTSENT **right)
{
	return strcmp((*left)->fts_name, (*right)->fts_name);
}

static void read_specs(struct specs *specs, const char *path)
{
	char *roots[2] = { (char *)path, NULL };
	FTS *walk = checked(fts_open(roots, FTS_LOGICAL, compare_files));
	const FTSENT *file;

	while ((file = fts_read(walk))) {
		bool was_named = file->fts_level == FTS_ROOTLEVEL;

		if (file->fts_info == FTS_D || file->fts_info == FTS_DP ||
		    (!was_named && strcmp(strrchr(file->fts_name, '.') ?: "", ".json") != 0))
			continue;
		if (file->fts_info != FTS_F)
			errx(EXIT_FAILURE, "cannot read %s: %s", file->fts_path,
			     file->fts_errno ? strerror(file->fts_errno) :
					       "name a file or a directory");
		if (file->fts_statp->st_size > MAX_SPEC_BYTES)
			errx(EXIT_FAILURE, "%s is too large for a spec: the limit is %s",
			     file->fts_path, as_size(MAX_SPEC_BYTES).text);
		read_spec(specs, file->fts_path, was_named);
	}
	fts_close(walk);
}

static const struct spec *find_best(const struct specs *specs, bool is_telemetry, uint32_t midr)
{
	const struct spec *best = NULL;

	for (size_t i = 0; i < specs->nr; i++)
		if (specs->all[i].is_telemetry == is_telemetry &&
		    spec_beats(&specs->all[i], best, midr))
			best = &specs->all[i];
	return best;
}

/* The best list of events, and over it the best telemetry file. Returns whether any fitted. */
static bool apply_best(const struct specs *specs, struct catalog *catalog, uint32_t midr)
{
	bool fitted = false;

	for (int is_telemetry = 0; is_telemetry < 2; is_telemetry++) {
		const struct spec *best = find_best(specs, is_telemetry, midr);

		if (!best || !best->midr)
			best = find_best(specs, is_telemetry, pmupipe_core_design(midr));
		if (best)
			spec_apply(best, catalog);
		fitted |= !!best;
	}
	return fitted;
}

/* Frees @specs. Where the cores are not known, a single spec that was named is believed. */
static void apply_specs(struct catalogs *catalogs, const struct description *description,
			struct specs *specs, bool were_named)
{
	uint32_t midr = were_named && specs->nr == 1 ? specs->all[0].midr : 0;
	bool fitted = false;

	for (size_t type = 0; type < catalogs->nr_types; type++) {
		midr = description->nr_cores ? description->cores[type].midr : midr;
		fitted |= apply_best(specs, &catalogs->by_type[type], midr);
	}
	if (were_named && !fitted && specs->nr == 1)
		errx(EXIT_FAILURE, "%s describes %s (part 0x%03x), but the cores are part 0x%03x: name their spec",
		     specs->all[0].path, for_terminal(specs->all[0].product),
		     specs->all[0].midr >> 4 & 0xfff, midr >> 4 & 0xfff);
	if (were_named && !fitted)
		errx(EXIT_FAILURE, "none of the %zu specs is for MIDR 0x%08x: name the cores' own",
		     specs->nr, midr);
	for (size_t i = 0; i < specs->nr; i++)
		spec_close(&specs->all[i]);
	free(specs->all);
}

char *metric_note(const struct catalogs *catalogs, size_t type, struct metric_choice choice)
{
	const struct term *metric = catalog_find(&catalogs->by_type[type], TERM_METRIC,
						  choice.name);
	json_t *note, *events;
	struct formula formula;
	char *text;

	if (!metric || !formula_parse(&formula, metric->definition, &catalogs->by_type[type]))
		return NULL;
	events = json_object();
	for (unsigned int i = 0; i < formula.nr_inputs; i++)
		json_object_set_new(events, formula.inputs[i].name,
				    json_integer(formula.inputs[i].code));
	note = checked(json_pack("{s:s,s:i,s:i,s:s,s:s,s:s,s:s,s:o}", "name", metric->name,
				 "flags", choice.flags, "cores", (int)type,
				 "description", metric->description, "formula", metric->definition,
				 "units", metric->units, "next", metric->next, "events", events));
	text = checked(json_dumps(note, JSON_COMPACT));
	json_decref(note);
	return text;
}

static void apply_note(struct catalogs *catalogs, const char *text)
{
	json_t *note = json_loads(text, 0, NULL), *events, *code;
	struct term metric = { TERM_METRIC };
	unsigned int flags, type;
	const char *name;

	if (!json_unpack(note, "{s:s,s:i,s:i,s:s,s:s,s:s,s:s,s:o}", "name", &metric.name,
			 "flags", &flags, "cores", &type, "description", &metric.description,
			 "formula", &metric.definition, "units", &metric.units,
			 "next", &metric.next, "events", &events) &&
	    type < catalogs->nr_types && flags <= PMUPIPE_EVENT_EXCLUDE_KERNEL &&
	    json_object_size(events) <= MAX_FORMULA_INPUTS &&
	    catalog_add(&catalogs->by_type[type], metric)) {
		json_object_foreach(events, name, code)
			catalog_add(&catalogs->by_type[type], (struct term) {
				TERM_EVENT, name, .code = json_integer_value(code),
			});
		*append(catalogs->recorded.all, catalogs->recorded.nr) = (struct metric_choice) {
			checked(strdup(metric.name)), flags,
		};
	}
	json_decref(note);
}

static bool has_event(const struct description *description, uint32_t code)
{
	for (size_t i = 0; i < description->nr_events; i++)
		if (description->events[i].code == code)
			return true;
	return false;
}

static void add_built_in(struct catalog *catalog, const struct description *description,
			 size_t type)
{
	const struct capture_cores *cores = description->nr_cores ? &description->cores[type] :
								    &(struct capture_cores) {};

	/* A capture of stalled cycles alone gets the top-down that it can have. */
	catalog_add_built_in(catalog, cores->midr, cores->hides_slots ||
			     (has_event(description, PMUPIPE_STALL_BACKEND) &&
			      !has_event(description, PMUPIPE_STALL_SLOT_BACKEND)));
}

void catalogs_load(struct catalogs *catalogs, const struct description *description,
		   const struct metric_options *options)
{
	const char *directory = spec_directory(), *note;
	struct specs installed = {}, named = {};
	size_t next = 0;

	*catalogs = (struct catalogs) {};
	catalogs->nr_types = MIN(description->nr_cores ?: 1, MAX_CORE_TYPES);
	catalogs->by_type = zeroed(catalogs->nr_types, sizeof(*catalogs->by_type));
	for (size_t type = 0; type < catalogs->nr_types; type++)
		add_built_in(&catalogs->by_type[type], description, type);

	if (directory)
		read_specs(&installed, directory);
	apply_specs(catalogs, description, &installed, false);
	while (catalogs->recorded.nr < MAX_METRICS * catalogs->nr_types &&
	       (note = description_next_note(description, METRIC_NOTE, &next)))
		apply_note(catalogs, note);
	for (size_t i = 0; i < options->nr_specs; i++)
		read_specs(&named, options->specs[i]);
	apply_specs(catalogs, description, &named, options->nr_specs);
}

void catalogs_free(struct catalogs *catalogs)
{
	for (size_t type = 0; type < catalogs->nr_types; type++)
		catalog_free(&catalogs->by_type[type]);
	for (size_t i = 0; i < catalogs->recorded.nr; i++)
		free((char *)catalogs->recorded.all[i].name);
	free(catalogs->by_type);
	free(catalogs->recorded.all);
}

const struct term *catalogs_find(const struct catalogs *catalogs, enum term_kind kind,
				 const char *name)
{
	const struct term *term = NULL;

	for (size_t type = 0; !term && type < catalogs->nr_types; type++)
		term = catalog_find(&catalogs->by_type[type], kind, name);
	return term;
}
