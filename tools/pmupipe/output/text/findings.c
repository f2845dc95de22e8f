// SPDX-License-Identifier: MIT
/* The findings, as text. */
#include "report.h"
#include "util/terminal.h"

#define MAX_SHOWN	10
#define MAX_IN_BRIEF	3

void print_findings(const struct output *output)
{
	const struct model *model = output->model;
	static const char *const labels[] = { "Stall", "Outlier", "Data", "Trigger" };
	const struct findings *findings = &model->findings;
	size_t nr_events = 0, most = is_brief(output) ? MAX_IN_BRIEF : MAX_SHOWN;

	printf("\n%sFindings%s\n", style(STYLE_BOLD), style(STYLE_END));
	for (size_t i = 0; i < findings->nr; i++) {
		const struct finding *one = &findings->all[i];
		bool is_event = one->kind != FINDING_QUALITY;
		char *label;

		if (is_event && ++nr_events > most && !output->all)
			continue;
		label = format("%s%-*s%s", style(is_event ? STYLE_ALERT : STYLE_NONE), LABEL_WIDTH,
			       labels[one->kind], style(is_event ? STYLE_END : STYLE_NONE));
		print_paragraph(label, LABEL_WIDTH, "%s", one->text);
		free(label);
	}
	if (nr_events > most && !output->all)
		printf("%zu more: --all shows them.\n", nr_events - most);
	if (!nr_events && model->description->has_switches)
		puts("No stalls or outliers.");
	else if (!nr_events)
		puts("No outliers. Finding stalls takes a capture with task switches.");
}
