// SPDX-License-Identifier: MIT
#include "model.h"
#include "model/stalls/off_cpu.h"
#include "model/stalls/on_cpu.h"
#include "read/coalesce.h"
#include "util/tree.h"

#define MAX_SHOWN_SPANS	50

struct pass {
	struct report *report;
	struct absences absences;
	struct hitches hitches;
};

static bool has_triggered(const struct trigger *trigger, const struct run *run)
{
	if (trigger->tid)
		return run->tid == trigger->tid && run->start_ns <= trigger->timestamp_ns;
	return trigger->cause && (int)run->cpu == trigger->cpu &&
	       run->start_ns < trigger->timestamp_ns && trigger->timestamp_ns <= run->end_ns;
}

static void observe_run(void *context, const struct run *run, struct thread *thread)
{
	struct pass *pass = context;
	const struct filter *filter = pass->report->filter;

	profile_add(&pass->report->profile, run,
		    !filter->thread || filter_admits_thread(filter, run->pid, run->tid));
	if (has_triggered(&pass->report->trigger, run))
		pass->report->triggering = thread;
	absences_add(&pass->absences, run, thread);
	hitches_add_run(&pass->hitches, run, thread);
}

static void read_items(struct report *report)
{
	bool is_filtered = filter_is_set(report->filter);
	struct pass pass = { report };
	struct stretch stretch = {
		.tolerance_ns = MIN_STALL_NS,
		.edges_ns = { report->filter->from_ns, report->filter->to_ns },
	};
	struct item item;

	absences_init(&pass.absences, &report->stalls);
	hitches_init(&pass.hitches, &report->stalls, report->description);
	stretch.pace_event = pass.hitches.instructions;
	report->threads.on_run = observe_run;
	report->threads.context = &pass;
	while (capture_next(report->capture, &item)) {
		if (item.kind != ITEM_RING) {
			activity_add(&report->activity, &item);
			continue;
		}
		stretch_extend(&stretch, report->capture, &item);
		if (is_filtered)
			filter_mark(report->filter, &item);
		cpu_totals_add(&report->cpus, &item);
		thread_totals_add(&report->threads, &item);
		hitches_add_item(&pass.hitches, &item);
	}
	report->threads.context = NULL;
	absences_finish(&pass.absences);
	hitches_free(&pass.hitches);
}

static void drop_spans_without_runs(struct span_tree *spans)
{
	for_each_span_node(node, spans)
		node->wanted = node->total.parts || node->total.unfinished;
	span_tree_prune(spans);
}

static size_t find_core_type(const struct report *report)
{
	size_t found = ANY_CORE_TYPE;

	for_each_cpu_total(total, &report->cpus) {
		size_t type = description_core_type(report->description, total->cpu);

		if (found != ANY_CORE_TYPE && found != type)
			return ANY_CORE_TYPE;
		found = type;
	}
	return found;
}

void report_load(struct report *report, struct capture *capture, const struct filter *filter,
		 const struct metric_options *metrics)
{
	*report = (struct report) { capture, &capture->description, filter };
	trigger_load(&report->trigger, report->description);
	span_tree_init(&report->flat_spans, report->description);
	metrics_load(&report->metrics, report->description, report->flat_spans.events,
		     report->flat_spans.nr_events, metrics);
	cpu_totals_init(&report->cpus, report->description);
	profile_init(&report->profile, report->description);
	thread_totals_init(&report->threads, report->description);
	activity_init(&report->activity, capture);
	report->threads.filter = filter->thread ? filter : NULL;
	report->activity.filter = filter;

	read_items(report);
	thread_totals_finish(&report->threads,
			     filter->thread ? 0 : recorded_target(report->description));
	activity_finish(&report->activity);
	span_tree_flatten(&report->activity.spans, &report->flat_spans);
	if (filter_is_set(filter)) {
		drop_spans_without_runs(&report->activity.spans);
		drop_spans_without_runs(&report->flat_spans);
	}
	report->origin_ns = filter->origin_ns ?: report->cpus.start_ns ?:
			    report->description->first_clock.raw_ns;
	report->core_type = find_core_type(report);
	findings_make(&report->findings, report);
}

void report_free(struct report *report)
{
	findings_free(&report->findings);
	trigger_free(&report->trigger);
	stalls_free(&report->stalls);
	metrics_free(&report->metrics);
	profile_free(&report->profile);
	cpu_totals_free(&report->cpus);
	thread_totals_free(&report->threads);
	activity_free(&report->activity);
	span_tree_free(&report->flat_spans);
}

void report_print_text(struct report *report)
{
	struct span_tree *spans = report->flat ? &report->flat_spans : &report->activity.spans;
	size_t nr_hidden = report->all ? 0 : span_tree_keep_longest(spans, MAX_SHOWN_SPANS);

	report_print_summary(report);
	report_print_plots(report);
	report_print_cpus(report);
	report_print_threads(report);
	report_print_counters(report);
	report_print_spans(report);
	if (nr_hidden)
		printf("%zu shorter spans are left out: --all shows them.\n", nr_hidden);
	report_print_unfinished(report);
	report_print_metrics(report);
	report_print_findings(report);
}
