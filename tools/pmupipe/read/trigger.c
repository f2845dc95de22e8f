// SPDX-License-Identifier: MIT
#include <jansson.h>

#include "trigger.h"
#include "util/memory.h"

#define NOTE_FORMAT	"{s:s,s:s,s:I,s:I,s:i,s:I}"

char *trigger_to_note(const struct trigger *trigger)
{
	json_t *note = checked(json_pack(NOTE_FORMAT, "cause", trigger->cause,
					 "text", trigger->text,
					 "start_ns", (json_int_t)trigger->start_ns,
					 "timestamp_ns", (json_int_t)trigger->timestamp_ns,
					 "cpu", trigger->cpu, "tid", (json_int_t)trigger->tid));
	char *text = checked(json_dumps(note, JSON_COMPACT));

	json_decref(note);
	return text;
}

bool trigger_load(struct trigger *trigger, const struct description *description)
{
	json_t *note = json_loads(description_note(description, TRIGGER_NOTE) ?: "", 0, NULL);
	json_int_t start_ns, timestamp_ns, tid;
	const char *cause, *text;
	int cpu;

	*trigger = (struct trigger) {};
	if (!json_unpack(note, NOTE_FORMAT, "cause", &cause, "text", &text, "start_ns", &start_ns,
			 "timestamp_ns", &timestamp_ns, "cpu", &cpu, "tid", &tid) &&
	    start_ns >= 0 && start_ns <= timestamp_ns && cpu >= NO_CPU && cpu < PMUPIPE_MAX_CPUS)
		*trigger = (struct trigger) {
			format("%s", cause), format("%s", text), start_ns, timestamp_ns, cpu, tid,
		};
	json_decref(note);
	return trigger->cause;
}

void trigger_free(struct trigger *trigger)
{
	free(trigger->cause);
	free(trigger->text);
	*trigger = (struct trigger) {};
}
