// SPDX-License-Identifier: MIT
// The column beside the timeline: the answer, the findings, and what was recorded.

function showAnswer(sentences) {
	sentences.filter(([, text]) => text).forEach(([label, text], i, all) => {
		if (label !== all[i - 1]?.[0])
			element(byId('answer'), 'dt', '', label);
		element(byId('answer'), 'dd', '', text);
	});
}

function showSummary({ command, exit_status: status, kernel, duration, period, samples, source, filters },
		     nrCpus) {
	const chosen = Object.entries(filters).filter(([, value]) => value !== null);

	document.title = ['pmupipe', ...command].join(' ');
	byId('command').textContent = byId('command').title = command.join(' ');
	byId('summary').textContent = [
		status && `exit status ${status}`,
		samples ? `${asDuration(duration)} on ${counted(nrCpus, 'CPU')}` : 'no PMU samples',
		samples && `${counted(samples, 'sample')}${period ? `, every ${asDuration(period)}` : ''}`,
		source && (source === 'perf' ? 'from perf events' : 'from the module'),
		kernel && `Linux ${kernel}`,
		chosen.length && `only ${chosen.map(([name, value]) => `--${name} ${value}`).join(' ')}`,
	].filter(Boolean).join(' · ');
}

function showOmissions(data) {
	byId('omissions').textContent = [
		data.threads_left_out &&
		`${asCount(data.threads_left_out)} threads have no lane of their own: choose with --thread.`,
		data.runs_left_out &&
		`${asCount(data.runs_left_out)} runs of spans have no lane: choose with --thread or --span.`,
		data.tracks_left_out && `${asCount(data.tracks_left_out)} tracks did not fit: choose with -M.`,
	].filter(Boolean).join(' ');
}

function showFindings({ findings, summary }, goTo) {
	const add = (tag, text) => element(element(byId('findings'), 'li'), tag, '', text);

	for (const { kind, text, place } of findings) {
		const line = add(place ? 'button' : 'div');

		element(line, 'span', `badge ${kind}`, place ? kind : 'warning');
		element(line, 'span', '', text);
		if (!place)
			continue;
		line.title = 'Show it on the timeline';
		line.onclick = () => {
			byId('findings').querySelector('.chosen')?.classList.remove('chosen');
			line.classList.add('chosen');
			goTo(place);
		};
	}
	if (summary.findings > findings.length)
		add('div', `${asCount(summary.findings - findings.length)} more: report --all shows them.`);
	if (!findings.some(finding => finding.place))
		add('div', summary.has_switches ? 'No stalls or outliers.' :
			   'No outliers. Finding stalls takes a capture with task switches.');
}
