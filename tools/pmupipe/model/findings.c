// SPDX-License-Identifier: MIT
/* Gathers the findings, and ranks them. */
#include "findings.h"
#include "model.h"

const char *finding_kind_name(enum finding_kind kind)
{
	static const char *const names[] = { "stall", "outlier", "quality", "trigger" };

	return names[kind];
}

char *thread_label(const struct thread *thread)
{
	char *name, *comm;

	if (!thread)
		return format("no thread of this namespace");
	comm = valid_utf8(thread_name(thread));
	name = format("%s %u", comm, thread->key.id);
	free(comm);
	return name;
}

static void add_trigger(struct findings *findings, const struct model *model)
{
	const struct trigger *trigger = &model->trigger;
	uint64_t at_ns = model_time_ns(model, trigger->timestamp_ns);
	char *where = trigger->cpu == NO_CPU ? NULL : format(" on CPU %d", trigger->cpu);
	char *who = model->triggering ? thread_label(model->triggering) : NULL;

	if (!who && trigger->tid)
		who = format("thread %u", trigger->tid);
	*append(findings->all, findings->nr) = (struct finding) {
		FINDING_TRIGGER, trigger->cause,
		format("At %s%s%s%s: %s.", as_moment(at_ns).text, where ?: "", who ? ", in " : "",
		       who ?: "", trigger->text),
		1, 0, trigger->start_ns, trigger->timestamp_ns - trigger->start_ns,
		.tid = model->triggering ? model->triggering->key.id : trigger->tid,
	};
	free(where);
	free(who);
}

static int compare_findings(const void *a, const void *b)
{
	const struct finding *left = a, *right = b;

	return (right->kind == FINDING_TRIGGER) - (left->kind == FINDING_TRIGGER) ?:
	       compare_u64(&right->total_ns, &left->total_ns);
}

void findings_make(struct findings *findings, const struct model *model)
{
	*findings = (struct findings) {};
	if (model->trigger.cause)
		add_trigger(findings, model);
	findings_add_stalls(findings, model);
	findings_add_outliers(findings, model);
	sort(findings->all, findings->nr, compare_findings);
	findings_add_quality(findings, model);
}

void findings_free(struct findings *findings)
{
	for (size_t i = 0; i < findings->nr; i++)
		free(findings->all[i].text);
	free(findings->all);
}
