// SPDX-License-Identifier: MIT
/* What makes whole captures unfit to compare: by themselves, or with each other. */
#include "gate.h"
#include "read/ending.h"
#include "util/text.h"

/* "taskset CMD" starts on any core before it moves. */
#define CORE_SHARE_TOLERANCE	0.01

static void check_whole(struct gate *gate, const struct input *input)
{
	if (description_is_truncated(&input->reader->description))
		gate_add_problem(gate, "truncated",
				 format("%s is cut short or damaged: record it again.",
					input->path));
	if (input->lost_switches)
		gate_add_problem(gate, "lost_switches",
				 format("%s lost %s task switches: raise --buffer-size.",
					input->path, as_count(input->lost_switches).text));
}

static void check_losses(struct gate *gate, const struct input *input)
{
	for (int kind = 0; kind < NR_LOSS_KINDS; kind++) {
		char *text = losses_describe(&input->losses, kind);

		if (text)
			gate_add_problem(gate, "dropped_spans",
					 format("%s is incomplete. %s", input->path, text));
		free(text);
	}
	if (input->nr_unended_layers)
		gate_add_problem(gate, "dropped_spans",
				 format("%s has %s spans or layers that never ended: record to the program's end.",
					input->path, as_count(input->nr_unended_layers).text));
}

static bool any_ran_to_its_end(const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_inputs; i++)
		if (!ending_of(&comparison->inputs[i].reader->description).exit_status)
			return true;
	return false;
}

static void check_ending(struct gate *gate, const struct comparison *comparison,
			 const struct input *input)
{
	struct ending ending = ending_of(&input->reader->description);
	char *failure = ending_describe_failure(ending);

	/* As when a time limit ends a run that hangs. */
	if (ending.is_interrupted && any_ran_to_its_end(comparison))
		failure = format("was still running when a signal ended the recording");
	if (failure)
		gate_add_problem(gate, "exit_status",
				 format("The command of %s %s: record a run that succeeds.",
					input->path, failure));
	if (input->nr_abandoned)
		gate_add_problem(gate, "unfinished_span",
				 format("A program in %s exited inside the span %s, with %s unfinished in all: end every span before the exit.",
					input->path, input->last_abandoned,
					as_count(input->nr_abandoned).text));
	free(failure);
}

static void check_scope(struct gate *gate, const struct comparison *comparison,
			const struct input *input)
{
	if (input->is_empty)
		gate_add_problem(gate, "nothing_compared",
				 format("The program never ran in %s: record it while it works.",
					input->path));
	else if (input->scope == SCOPE_PROGRAM && !input->has_all_cpus &&
		 !comparison->nr_patterns)
		gate_add_problem(gate, "partial",
				 format("%s lacks some CPUs, on which the program may have run: record without -C, or choose spans with --span.",
					input->path));
	if (input->scope == SCOPE_CPUS && input->nr_cores > 1 && input->has_spans)
		gate_add_problem(gate, "core_types",
				 format("%s does not say which core type ran its spans: record a command or -p, with its threads.",
					input->path));
}

static double share_of(const struct input *input, const char *name)
{
	double share = 0;

	for (size_t i = 0; i < input->nr_cores; i++)
		if (!strcmp(input->cores[i].name, name))
			share += input->cores[i].share;
	return share;
}

static bool has_shares_of(const struct input *one, const struct input *other)
{
	for (size_t i = 0; i < other->nr_cores; i++) {
		const char *name = other->cores[i].name;

		if (fabs(share_of(one, name) - share_of(other, name)) > CORE_SHARE_TOLERANCE)
			return false;
	}
	return true;
}

static char *describe_cores(const struct input *input)
{
	char *text = NULL;

	for (size_t i = 0; i < input->nr_cores; i++)
		extend_text(&text, "%s%.0f%% on %s", i ? " and " : "", 100 * input->cores[i].share,
			    input->cores[i].name);
	return text ?: format("on cores that it does not name");
}

static void refuse_cores(struct gate *gate, const struct input *one, const struct input *other)
{
	char *ones = describe_cores(one), *others = describe_cores(other);

	gate_add_problem(gate, "core_types",
			 format("The core types differ: %s ran %s, but %s ran %s. Record both on one type, as with 'taskset -c CPUS pmupipe record'.",
				one->path, ones, other->path, others));
	free(ones);
	free(others);
}

static bool have_same_scope(const struct input *one, const struct input *other)
{
	return one->scope == other->scope &&
	       (one->scope != SCOPE_CPUS || !memcmp(&one->cpus, &other->cpus, sizeof(one->cpus)));
}

static const char *source_name(const struct description *description)
{
	if (!description->is_from_perf)
		return "the module";
	return description->is_user_only ? "perf events in user space only" : "perf events";
}

/* Each source adds its own cost to a program, and starts to count it at another moment. */
static bool are_measured_alike(const struct description *one, const struct description *other)
{
	return !description_source(one) || !description_source(other) ||
	       !strcmp(source_name(one), source_name(other));
}

static void check_alike(struct gate *gate, const struct comparison *comparison,
			const struct input *input)
{
	const struct input *first = comparison->inputs;

	if (!are_measured_alike(&first->reader->description, &input->reader->description))
		gate_add_problem(gate, "source",
				 format("%s is from %s, but %s from %s, which does not measure alike: record both with the same --source and privileges.",
					first->path, source_name(&first->reader->description),
					input->path, source_name(&input->reader->description)));
	else if (!comparison->nr_patterns && !have_same_scope(first, input))
		gate_add_problem(gate, "scope",
				 format("The totals of %s and %s are not of the same thing: record both as a command, or both on the same CPUs.",
					first->path, input->path));
	else if (!first->is_empty && !input->is_empty &&
		 !(has_shares_of(first, input) && has_shares_of(input, first)))
		refuse_cores(gate, first, input);
	/* One span may go. If all do, they were more likely not recorded. */
	if (first->has_spans && !input->has_spans && !comparison->nr_patterns)
		gate_add_problem(gate, "missing_span",
				 format("%s has spans, but %s has none: add --no-spans if that is meant.",
					first->path, input->path));
}

void gate_check_inputs(struct gate *gate, const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_inputs; i++) {
		check_whole(gate, &comparison->inputs[i]);
		check_losses(gate, &comparison->inputs[i]);
		check_ending(gate, comparison, &comparison->inputs[i]);
		check_scope(gate, comparison, &comparison->inputs[i]);
		check_alike(gate, comparison, &comparison->inputs[i]);
	}
}
