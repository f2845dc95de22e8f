// SPDX-License-Identifier: MIT
// Puts the page together.

const THREADS_AT_FIRST = 6;
const TRACK_COLOURS = ['#7a4fd0', '#2563c9', '#0f8a6c', '#c2571a', '#c03a7c', '#4d7c0f', '#0e7f9b'];

function showSummary({ command, exit_status: status, kernel, duration, period, samples, filters }, nrCpus) {
	const chosen = Object.entries(filters).filter(([, value]) => value !== null);

	document.title = ['pmupipe', ...command].join(' ');
	byId('command').textContent = command.join(' ');
	byId('summary').textContent = [
		status && `exit status ${status}`,
		samples ? `${asDuration(duration)} on ${nrCpus} CPU${nrCpus > 1 ? 's' : ''}` :
			  'no PMU samples',
		samples && `${asCount(samples)} samples${period ? `, every ${asDuration(period)}` : ''}`,
		kernel && `Linux ${kernel}`,
		chosen.length && `only ${chosen.map(([name, value]) => `--${name} ${value}`).join(' ')}`,
	].filter(Boolean).join(' · ');
}

function addGroup(id) {
	const group = element(byId('rows'), 'div', 'group');

	group.id = id;
	return group;
}

function addThreads({ lanes, findings }, slices, rows) {
	const inFindings = new Set(findings.flatMap(({ place }) => place?.tids ?? []).map(String));
	const threads = new Map();

	for (const lane of lanes) {
		const key = `${lane.pid} ${lane.tid}`;

		threads.set(key, [...threads.get(key) ?? [], lane]);
	}
	// Those with spans come first.
	const hasSpans = own => own.some(lane => lane.depth);

	[...threads.values()].sort((a, b) => hasSpans(b) - hasSpans(a)).forEach((own, rank) => {
		const group = addGroup(`thread-${own[0].tid}`);

		group.hidden = rank >= THREADS_AT_FIRST && !own.some(lane => inFindings.has(lane.tid));
		own.sort((a, b) => a.depth - b.depth).forEach((lane, i) => {
			const title = i ? `spans, depth ${lane.depth}` : `${lane.title || 'thread'} ${lane.tid}`;

			rows.push(new Lane(group, slices.get(lane.number) ?? [], title));
		});
	});
}

function offerOtherThreads() {
	const others = document.querySelectorAll('.group[hidden]'), button = byId('more-threads');

	button.hidden = !others.length;
	button.textContent = `Show ${others.length} more thread${others.length > 1 ? 's' : ''}`;
	button.onclick = () => {
		others.forEach(group => group.hidden = false);
		button.hidden = true;
		timeline.drawRows();
	};
}

// A track's rows are made when it is first chosen.
function addChoice(track, cpus, rows, redraw) {
	const button = element(byId('choices'), 'button', '', track.name);
	let own;
	const choose = shown => {
		button.setAttribute('aria-pressed', shown);
		if (shown && !own) {
			track.limits = trackLimits(cpus, track.index);
			own = cpus.map(cpu => new Track(cpu.group, cpu.points, track));
			rows.push(...own);
		}
		own?.forEach(({ row }) => row.hidden = !shown);
	};

	button.style.setProperty('--own', track.colour);
	button.onclick = () => {
		choose(button.getAttribute('aria-pressed') === 'false');
		redraw();
	};
	choose(track.shown);
}

function makeTimeline(data) {
	const slices = decodeSlices(data.slices, data.labels), rows = [];
	const cpus = data.cpus.map(([number, points]) => ({
		number, points: decodePoints(points, data.tracks.length), group: addGroup(`cpu-${number}`),
	}));
	const things = [...cpus.map(cpu => cpu.points), ...slices.values()].flat();

	for (const { group, number } of cpus)
		rows.push(new Lane(group, slices.get(number) ?? [], `CPU ${number}`));
	data.tracks.forEach((track, index) => {
		const colour = TRACK_COLOURS[index % TRACK_COLOURS.length];

		if (cpus.length)
			addChoice({ ...track, index, colour }, cpus, rows, () => timeline.drawRows());
	});
	addThreads(data, slices, rows);
	offerOtherThreads();
	byId('timeline-section').hidden = !things.length;
	return new Timeline(rows,
			    things.reduce((time, { start }) => Math.min(time, start), things[0]?.start ?? 0),
			    things.reduce((time, { end }) => Math.max(time, end), things[0]?.end ?? 0));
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

function goTo(place, button) {
	document.querySelector('.chosen')?.classList.remove('chosen');
	button.classList.add('chosen');
	byId(place.cpu === null ? `thread-${place.tids[0]}` : `cpu-${place.cpu}`)
		?.scrollIntoView({ block: 'nearest' });
	timeline.mark = place;
	timeline.show(place.from, place.to);
}

function showFindings({ findings, summary }) {
	const add = (tag, text) => element(element(byId('findings'), 'li'), tag, '', text);

	for (const { kind, text, place } of findings) {
		const line = add(place ? 'button' : 'div');

		element(line, 'span', `badge ${kind}`, place ? kind : 'data');
		element(line, 'span', '', text);
		if (place) {
			line.title = 'Zoom to it';
			line.onclick = () => goTo(place, line);
		}
	}
	if (summary.findings > findings.length)
		add('div', `${asCount(summary.findings - findings.length)} more: report --all shows them.`);
	if (!findings.some(finding => finding.place))
		add('div', summary.has_switches ? 'No stalls or outliers.' :
			   'No outliers. Finding stalls takes a capture with task switches.');
}

const data = JSON.parse(byId('data').textContent);

showSummary(data.summary, data.cpus.length);
showFindings(data);
showOmissions(data);
const timeline = makeTimeline(data);

for (const table of data.tables.filter(({ rows }) => rows.length)) {
	new Table(byId('tables'), table);
	element(byId('links'), 'a', '', table.title).href = `#${table.title.toLowerCase()}`;
}
