// SPDX-License-Identifier: MIT
/* The findings, for scripts. */
#include <sys/param.h>

#include "json.h"

static json_t *describe_thread(const struct thread *thread)
{
	if (!thread)
		return json_null();
	return json_pack("{s:o,s:o,s:o}", "pid", json_count(thread->process->key.id),
			 "tid", json_count(thread->key.id), "comm", describe_name(thread));
}

static json_t *describe_when(const struct report *report, const struct finding *finding)
{
	uint64_t at_ns = finding->start_ns - MIN(report->origin_ns, finding->start_ns);
	json_t *period = finding->period_ns ? json_count(finding->period_ns) : json_null();

	return json_pack("{s:o,s:o,s:o,s:o}", "count", json_count(finding->count),
			 "at_ns", json_count(at_ns), "length_ns", json_count(finding->length_ns),
			 "period_ns", period);
}

static json_t *describe_who(const struct report *report, const struct finding *finding)
{
	const struct stall *stall = finding->stall;
	int cpu = report->trigger.cpu;

	if (finding->kind == FINDING_TRIGGER)
		return json_pack("{s:o,s:o,s:o,s:o}",
				 "timestamp_ns", json_count(report->trigger.timestamp_ns),
				 "cpu", cpu == NO_CPU ? json_null() : json_integer(cpu),
				 "tid", finding->tid ? json_count(finding->tid) : json_null(),
				 "thread", describe_thread(report->triggering));
	if (!stall)
		return json_pack("{s:s,s:o}", "span", finding->span,
				 "tid", json_count(finding->tid));
	return json_pack("{s:o,s:i,s:o,s:o}", "total_ns", json_count(finding->total_ns),
			 "cpu", stall->cpu, "thread", describe_thread(stall->thread),
			 "ran", describe_thread(stall->other));
}

static json_t *describe_finding(const struct report *report, const struct finding *finding)
{
	json_t *object = json_pack("{s:s,s:s,s:s}", "kind", finding_kind_name(finding->kind),
				   "cause", finding->cause, "text", finding->text);

	if (finding->kind != FINDING_QUALITY) {
		json_object_update_new(object, describe_when(report, finding));
		json_object_update_new(object, describe_who(report, finding));
	}
	return checked(object);
}

json_t *describe_trigger(const struct report *report)
{
	return report->trigger.cause ? describe_finding(report, report->findings.all) : json_null();
}

json_t *describe_findings(const struct report *report)
{
	json_t *findings = json_array();

	for (size_t i = 0; i < report->findings.nr; i++)
		json_array_append_new(findings, describe_finding(report, &report->findings.all[i]));
	return findings;
}
