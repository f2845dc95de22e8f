// SPDX-License-Identifier: MIT
/* What perf events can do in the module's place. */
#include <stdlib.h>
#include <sys/param.h>

#include "findings.h"
#include "record/perf/machine.h"

void check_perf(const struct machine *machine, bool has_module)
{
	static const char *const reaches[] = {
		[ACCESS_USER] = "this user's programs can be counted, in user space only",
		[ACCESS_KERNEL] = "this user's programs can be counted, but not whole CPUs",
	};
	char *why = machine_explain(machine, MIN(machine->access + 1, ACCESS_CPUS));

	if (machine->access == ACCESS_CPUS)
		finding(VERDICT_OK, "perf events", "programs and whole CPUs can be counted");
	else if (has_module)
		finding(VERDICT_OK, "perf events", "restricted, which the module is not");
	else if (machine->access)
		finding(VERDICT_NOTE, "perf events", "%s, since %s", reaches[machine->access], why);
	else
		finding(VERDICT_PROBLEM, "perf events", "forbidden too, since %s", why);
	free(why);
	if (has_module || !machine->access)
		return;
	if (!machine->has_pmu)
		finding(VERDICT_NOTE, "counters",
			"there is no PMU, so only time, faults and switches are recorded: in a virtual machine, enable the virtual PMU or choose an instance type that has one");
	for (size_t i = 0; machine->has_pmu && i < machine->nr_pmus; i++)
		finding(VERDICT_OK, "PMU", "%s on CPUs %s", machine->pmus[i].public.name,
			machine->pmus[i].public.cpus);
}
