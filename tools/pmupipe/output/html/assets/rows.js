// SPDX-License-Identifier: MIT
// The rows of the timeline: each thread with its spans, and each CPU with its tracks.

const THREADS_AT_FIRST = 6;

function addGroup(id) {
	const group = element(byId('rows'), 'div', 'group');

	group.id = id;
	return group;
}

function addThreads({ lanes }, slices, rows, describeRun) {
	const threads = new Map();

	for (const lane of lanes) {
		const key = `${lane.pid} ${lane.tid}`;

		threads.set(key, [...threads.get(key) ?? [], lane]);
	}
	// Those with spans come first.
	const hasSpans = own => own.some(lane => lane.depth);

	[...threads.values()].sort((a, b) => hasSpans(b) - hasSpans(a)).forEach((own, rank) => {
		const group = addGroup(`thread-${own[0].tid}`);

		group.hidden = rank >= THREADS_AT_FIRST || own.every(lane => lane.is_other);
		own.sort((a, b) => a.depth - b.depth).forEach((lane, i) => {
			const title = i ? `spans, depth ${lane.depth}` : `${lane.title || 'thread'} ${lane.tid}`;

			rows.push(new Lane(group, slices.get(lane.number) ?? [], title,
					   lane.depth ? describeRun : null));
		});
	});
}

function offerOtherThreads(redraw) {
	const others = document.querySelectorAll('.group[hidden]'), button = byId('more-threads');

	byId('rows').append(button);
	button.hidden = !others.length;
	button.textContent = `Show ${counted(others.length, 'more thread')}`;
	button.onclick = () => {
		others.forEach(group => group.hidden = false);
		button.hidden = true;
		redraw();
	};
}

function colourChoices() {
	[...byId('choices').children].forEach((button, index) =>
		button.style.setProperty('--own', trackColour(index)));
}

function chosenTracks() {
	return [...byId('choices').children]
		.flatMap((button, index) => button.ariaPressed === 'true' ? [index] : []);
}

// A track's rows are made when it is first chosen.
function addChoice(track, cpus, rows, redraw) {
	const button = element(byId('choices'), 'button', '', track.name);
	let own;
	const choose = shown => {
		button.ariaPressed = shown;
		if (shown && !own) {
			track.limits = trackLimits(cpus, track.index);
			own = cpus.map(cpu => new Track(cpu.group, cpu.points, track));
			rows.push(...own);
		}
		own?.forEach(({ row }) => row.hidden = !shown);
	};

	button.onclick = () => {
		choose(button.ariaPressed === 'false');
		address.set('tracks', chosenTracks().join('_'));
		redraw();
	};
	choose(address.get('tracks')?.split('_').includes(`${track.index}`) ?? track.shown);
}

// The listener is the timeline's, with describeRun(slice) for a lane.
function makeTimeline(data, listener) {
	const slices = decodeSlices(data.slices, data.labels), rows = [];
	const redraw = () => made.drawRows();

	addThreads(data, slices, rows, listener.describeRun);
	offerOtherThreads(redraw);
	const cpus = data.cpus.map(([number, points]) => ({
		number, points: decodePoints(points, data.tracks.length), group: addGroup(`cpu-${number}`),
	}));
	const things = [...cpus.map(cpu => cpu.points), ...slices.values()].flat();

	for (const { group, number } of cpus)
		rows.push(new Lane(group, slices.get(number) ?? [], `CPU ${number}`));
	if (cpus.length)
		data.tracks.forEach((track, index) => addChoice({ ...track, index }, cpus, rows, redraw));
	colourChoices();
	byId('timeline-section').hidden = !things.length;
	const made = new Timeline(rows, things.reduce((least, { start }) => Math.min(least, start),
						      things[0]?.start ?? 0),
				  things.reduce((most, { end }) => Math.max(most, end), 0), listener);

	return made;
}
