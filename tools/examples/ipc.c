// SPDX-License-Identifier: MIT
/* example-ipc [SECONDS]: prints each CPU's instructions per cycle, twice a second. */
#include <pmupipe.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
	/* Events get their ids in this order. */
	enum { INSTRUCTIONS, CYCLES };
	const struct pmupipe_selection selection = {
		.size = sizeof(selection),
		.events = "instructions,cycles",
		.period_ns = 500000000,
	};
	const struct pmupipe_map_options every_sample = {
		.size = sizeof(every_sample),
		.watermark_bytes = 1,
	};
	double seconds = argc > 1 ? strtod(argv[1], NULL) : 10, elapsed = 0;
	const struct pmupipe_sample *sample;
	uint64_t instructions, cycles;
	struct pmupipe_device *device;
	int err = pmupipe_device_open(&device);

	if (err || pmupipe_device_select(device, &selection) ||
	    pmupipe_device_map(device, &every_sample) || pmupipe_device_start(device)) {
		fprintf(stderr, "pmupipe: %s\n",
			err ? strerror(-err) : pmupipe_device_error(device));
		return 1;
	}
	while (elapsed < seconds && pmupipe_device_wait(device, -1) > 0) {
		while ((sample = pmupipe_device_next(device))) {
			if (pmupipe_sample_value(sample, INSTRUCTIONS, &instructions) ||
			    pmupipe_sample_value(sample, CYCLES, &cycles) || !cycles)
				printf("cpu %u: not counted\n", sample->cpu);
			else
				printf("cpu %u: IPC %.2f\n", sample->cpu,
				       (double)instructions / (double)cycles);
			elapsed += sample->cpu ? 0 : (double)sample->interval_ns / 1e9;
		}
	}
	pmupipe_device_close(device);
	return 0;
}
