// SPDX-License-Identifier: MIT
#include <jansson.h>

#include "device/cpus.h"
#include "memory.h"
#include "notes.h"

#define TRIGGER_FORMAT	"{s:s,s:s,s:I,s:I,s:i,s:I}"

char *trigger_to_note(const struct trigger *trigger)
{
	json_t *note = checked(json_pack(TRIGGER_FORMAT, "cause", trigger->cause,
					 "text", trigger->text,
					 "start_ns", (json_int_t)trigger->start_ns,
					 "timestamp_ns", (json_int_t)trigger->timestamp_ns,
					 "cpu", trigger->cpu, "tid", (json_int_t)trigger->tid));
	char *text = checked(json_dumps(note, JSON_COMPACT));

	json_decref(note);
	return text;
}

struct trigger trigger_from_note(const char *note)
{
	json_t *json = json_loads(note ?: "", 0, NULL);
	json_int_t start_ns, timestamp_ns, tid;
	struct trigger trigger = {};
	const char *cause, *text;
	int cpu;

	if (!json_unpack(json, TRIGGER_FORMAT, "cause", &cause, "text", &text,
			 "start_ns", &start_ns, "timestamp_ns", &timestamp_ns, "cpu", &cpu,
			 "tid", &tid) &&
	    start_ns >= 0 && start_ns <= timestamp_ns && cpu >= NO_CPU && cpu < PMUPIPE_MAX_CPUS)
		trigger = (struct trigger) {
			format("%s", cause), format("%s", text), start_ns, timestamp_ns, cpu, tid,
		};
	json_decref(json);
	return trigger;
}

void trigger_free(struct trigger *trigger)
{
	free(trigger->cause);
	free(trigger->text);
	*trigger = (struct trigger) {};
}
