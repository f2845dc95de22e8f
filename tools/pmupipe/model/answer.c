// SPDX-License-Identifier: MIT
#include <math.h>

#include "answer.h"
#include "base/clock.h"
#include "read/ending.h"

#define MAX_PARTS		3
/* Less than this is not worth a mention, unless nothing has more. */
#define NOTABLE_SHARE		0.05
#define MAX_NAME_WIDTH		40
#define MAX_COMMAND_WIDTH	60
#define PLAIN_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%"

/* The few largest of a whole, in order. */
struct parts {
	struct part {
		const char *name;
		uint64_t time_ns;
	} all[MAX_PARTS + 1];
	uint64_t whole_ns;
};

static void add_word(char **line, const char *word)
{
	bool is_plain = *word && !word[strspn(word, PLAIN_CHARACTERS)];

	extend_text(line, "%s%s", *line ? " " : "", is_plain ? "" : "'");
	while (*word) {
		int length = (int)strcspn(word, "'");

		extend_text(line, "%.*s%s", length, word, word[length] ? "'\\''" : "");
		word += length + !!word[length];
	}
	extend_text(line, "%s", is_plain ? "" : "'");
}

char *answer_command_line(const struct description *description)
{
	const char *word;
	char *line = NULL;
	size_t next = 0;

	while ((word = description_next_note(description, ARGUMENT_NOTE, &next)) &&
	       (!line || strlen(line) < LINE_BYTES))
		add_word(&line, word);
	return line;
}

static char *shortened(const char *name, size_t width)
{
	return cut_to_width(for_terminal(name), width);
}

static const char *plural(size_t nr, const char *ending)
{
	return nr == 1 ? "" : ending;
}

static char *name_subject(const struct model *model)
{
	const struct thread_totals *threads = &model->threads;
	char *line = answer_command_line(model->description), *name = NULL;
	const struct process *process;

	if (model->filter->thread)
		name = format("The threads %s", model->filter->thread);
	else if (threads->target_cgroup)
		name = format("The cgroup %s", threads->target_cgroup);
	else if (threads->shows_all)
		name = format("The machine");
	else if (line)
		name = shortened(line, MAX_COMMAND_WIDTH);
	for (size_t i = 0; !name && (process = busy_process(threads, i)); i++)
		if (process->in_target)
			name = format("%s (pid %u)", thread_name(process->named_by),
				      process->key.id);
	if (!name && target_pid(threads))
		name = format("Process %u", target_pid(threads));
	free(line);
	return name ?: format("%s", model->cpus.end_ns ? "The machine" : "The recording");
}

static char *describe_run(const struct model *model)
{
	const struct description *description = model->description;
	uint64_t elapsed_ns = ending_of(description).elapsed_ns, cpu_ns = 0;
	size_t nr_threads = 0, nr_processes = 0, nr_clients = model->reader->nr_clients;
	bool is_whole = elapsed_ns && !model->filter->time && !model->delayed_until_ns &&
			description_note(description, ARGUMENT_NOTE);
	const struct process *process;
	char *text = name_subject(model);

	for (size_t i = 0; (process = busy_process(&model->threads, i)); i++) {
		if (!is_subject(&model->threads, process))
			continue;
		cpu_ns += process->work.total->time_ns;
		nr_threads += process->nr_threads;
		nr_processes++;
	}
	elapsed_ns = is_whole ? elapsed_ns : model_duration_ns(model);
	if (elapsed_ns)
		extend_text(&text, "%s %s", is_whole ? " ran for" : ", over",
			    as_duration(elapsed_ns).text);
	if (nr_threads)
		extend_text(&text, "%s used %s of CPU time in %s thread%s", is_whole ? " and" : ",",
			    as_duration(cpu_ns).text, as_count(nr_threads).text,
			    plural(nr_threads, "s"));
	else if (model->cpus.end_ns)
		extend_text(&text, " on %u CPU%s", model->cpus.nr, plural(model->cpus.nr, "s"));
	if (nr_processes > 1)
		extend_text(&text, " of %s processes", as_count(nr_processes).text);
	else if (!nr_threads && nr_clients)
		extend_text(&text, ", with %s client%s", as_count(nr_clients).text,
			    plural(nr_clients, "s"));
	extend_text(&text, ".");
	return text;
}

static void offer(struct parts *parts, const char *name, uint64_t time_ns)
{
	size_t place = MAX_PARTS;

	parts->whole_ns += time_ns;
	for (; place && time_ns > parts->all[place - 1].time_ns; place--)
		parts->all[place] = parts->all[place - 1];
	parts->all[place] = (struct part) { name, time_ns };
}

/* NULL if there are none. */
static char *describe_parts(const struct parts *parts, const char *kind)
{
	double whole_ns = (double)parts->whole_ns;
	char *text = NULL;
	size_t nr = 1;

	while (nr < MAX_PARTS && (double)parts->all[nr].time_ns >= NOTABLE_SHARE * whole_ns)
		nr++;
	for (size_t i = 0; parts->all[0].time_ns && i < nr; i++) {
		char *name = shortened(parts->all[i].name, MAX_NAME_WIDTH);

		extend_text(&text, "%s %.0f%% in %s%s", !i ? kind : i + 1 < nr ? "," : " and",
			    100 * (double)parts->all[i].time_ns / whole_ns, name,
			    i + 1 < nr ? "" : ".");
		free(name);
	}
	return text;
}

static char *describe_spans(const struct model *model)
{
	const struct operators *operators = &model->operators;
	struct parts parts = {};

	for (size_t i = 0; i < operators->nr; i++)
		offer(&parts, operators->all[i]->sum->name, operator_time_ns(operators->all[i]));
	if (operators->nr)
		return describe_parts(&parts, operators->has_types ? "Operators:" : "Layers:");
	for_each_span_node(node, &model->flat_spans)
		offer(&parts, node->name, node->total.self_ns);
	return describe_parts(&parts, "Spans, without those within them:");
}

/* Takes over @sums, whose keys are names. */
static char *describe_sums(struct map *sums, const char *kind)
{
	struct parts parts = {};
	char *text;

	map_for_each(uint64_t, time_ns, sums)
		offer(&parts, map_key(time_ns), *time_ns);
	text = describe_parts(&parts, kind);
	map_free(sums);
	return text;
}

static void add_to_sum(struct map *sums, const char *name, uint64_t time_ns)
{
	*(uint64_t *)map_get_key(sums, name, strlen(name) + 1, sizeof(uint64_t)) += time_ns;
}

/* Addresses in a stripped library say less than the library's name. */
static char *describe_code(const struct model *model)
{
	const struct functions *functions = &model->functions;
	const struct thread *thread;
	struct map sums = {};

	if (functions->samples && functions->nr) {
		bool is_unnamed = strstr(functions->all[0]->function->name, "+0x");

		for (size_t i = 0; i < functions->nr; i++) {
			const struct function *function = functions->all[i]->function;

			add_to_sum(&sums, is_unnamed ? basename(function->object) : function->name,
				   functions->all[i]->self.time_ns);
		}
		return describe_sums(&sums, is_unnamed ? "Code:" : "Functions:");
	}
	for (size_t i = 0; (thread = busy_thread(&model->threads, i)); i++)
		if (is_subject(&model->threads, thread->process))
			add_to_sum(&sums, thread_name(thread), thread->work.total->time_ns);
	return describe_sums(&sums, "Threads:");
}

static const struct finding *first_event(const struct model *model)
{
	const struct findings *findings = &model->findings;

	return findings->nr && findings->all[0].kind != FINDING_QUALITY ? findings->all : NULL;
}

static void add_filter(char **line, const char *option, const char *value)
{
	if (!value)
		return;
	add_word(line, option);
	add_word(line, value);
}

static void advise_report(struct answer *answer, const struct model *model, const char *path,
			  const char *reason, const char *options)
{
	const struct filter *filter = model->filter;

	answer->next_reason = format("%s", reason);
	answer->next_command = format("pmupipe report");
	if (strcmp(path, DEFAULT_CAPTURE) != 0)
		add_word(&answer->next_command, strcmp(path, "-") != 0 ? path : "FILE");
	add_filter(&answer->next_command, "--time", filter->time);
	add_filter(&answer->next_command, "-C", filter->cpu_list);
	add_filter(&answer->next_command, "--thread", filter->thread);
	add_filter(&answer->next_command, "--span", filter->span);
	add_filter(&answer->next_command, "--function", filter->function);
	if (filter->skip)
		extend_text(&answer->next_command, " --skip %u", filter->skip);
	extend_text(&answer->next_command, " %s", options);
}

/* Takes over @options. */
static void advise_record(struct answer *answer, const struct model *model, size_t width,
			  const char *reason, char *options)
{
	char *line = answer_command_line(model->description);

	answer->next_reason = format("%s", reason);
	answer->next_command = format("pmupipe record %s", options);
	if (line)
		extend_text(&answer->next_command, " -- %s",
			    strlen(answer->next_command) + strlen(line) + strlen(" -- ") > width ?
			    "COMMAND" : line);
	else if (target_pid(&model->threads))
		extend_text(&answer->next_command, " -p %u", target_pid(&model->threads));
	free(options);
	free(line);
}

static void choose_next(struct answer *answer, const struct model *model, const char *path,
			size_t width)
{
	const struct finding *event = first_event(model);
	struct row row = answer_row(model);
	const struct metric *part = largest_topdown_part(model, row, &(struct metric_value) {});

	free(row.counts);
	if (model->operators.has_types && model->operators.grouping == BY_TYPE)
		advise_report(answer, model, path,
			      "See which nodes of the graph those operators are:", "--by name");
	else if (event && event->kind == FINDING_OUTLIER)
		advise_report(answer, model, path, "See the slow run beside an ordinary one:",
			      "--html report.html");
	else if (part)
		advise_record(answer, model, width, "Go one level down the top-down tree:",
			      format("-M %s", part->next));
	else if (!event && model->functions.samples && !model->description->has_stacks &&
		 !model->reader->nr_paths)
		advise_record(answer, model, width, "See who calls those functions:", format("-g"));
	else
		advise_report(answer, model, path, model->description->has_stacks ?
			      "See the timeline and the flame graph:" : "See it on a timeline:",
			      "--html report.html");
}

void answer_make(struct answer *answer, const struct model *model, const char *path, size_t width)
{
	*answer = (struct answer) {
		describe_run(model), describe_spans(model), describe_code(model),
		answer_bound(model),
	};
	choose_next(answer, model, path, width);
}

void answer_free(struct answer *answer)
{
	free(answer->ran);
	free(answer->time_in_spans);
	free(answer->time_in_code);
	free(answer->bound);
	free(answer->next_reason);
	free(answer->next_command);
}
