// SPDX-License-Identifier: MIT
/* The findings, for scripts. */
#include "json.h"

static json_t *describe_thread(const struct thread *thread)
{
	if (!thread)
		return json_null();
	return json_pack("{s:o,s:o,s:o}", "pid", json_count(thread->process->key.id),
			 "tid", json_count(thread->key.id), "comm", json_text(thread->comm));
}

static json_t *describe_when(const struct model *model, const struct finding *finding)
{
	return json_pack("{s:o,s:o,s:o,s:o}", "count", json_count(finding->count),
			 "at_ns", json_count(model_time_ns(model, finding->start_ns)),
			 "length_ns", json_count(finding->length_ns),
			 "period_ns", json_count_if(finding->period_ns, finding->period_ns));
}

static json_t *describe_who(const struct model *model, const struct finding *finding)
{
	const struct stall *stall = finding->stall;
	int cpu = model->trigger.cpu;

	if (finding->kind == FINDING_TRIGGER)
		return json_pack("{s:o,s:o,s:o,s:o}",
				 "timestamp_ns", json_count(model->trigger.timestamp_ns),
				 "cpu", json_count_if(cpu != NO_CPU, cpu),
				 "tid", json_count_if(finding->tid, finding->tid),
				 "thread", describe_thread(model->triggering));
	if (!stall)
		return json_pack("{s:s,s:o,s:s?,s:s?}", "span", finding->span,
				 "tid", json_count(finding->tid), "why", finding->why, "function",
				 finding->function ? finding->function->name : NULL);
	return json_pack("{s:o,s:i,s:o,s:o}", "total_ns", json_count(finding->total_ns),
			 "cpu", stall->cpu, "thread", describe_thread(stall->thread),
			 "ran", describe_thread(stall->other));
}

static json_t *describe_finding(const struct model *model, const struct finding *finding)
{
	json_t *object = json_pack("{s:s,s:s,s:s}", "kind", finding_kind_name(finding->kind),
				   "cause", finding->cause, "text", finding->text);

	if (finding->kind != FINDING_QUALITY) {
		json_object_update_new(object, describe_when(model, finding));
		json_object_update_new(object, describe_who(model, finding));
	}
	return checked(object);
}

void put_findings(struct json_out *out, const struct model *model)
{
	json_put_list(out, "findings");
	for (size_t i = 0; i < model->findings.nr; i++)
		json_put_member(out, describe_finding(model, &model->findings.all[i]));
	json_put(out, "trigger",
		 model->trigger.cause ? describe_finding(model, model->findings.all) : json_null());
}
