// SPDX-License-Identifier: MIT
// The runs of the spans of one name: their distribution, their list, and the one that is chosen.

class Runs {
	// onChoose(run) is to show it on the timeline.
	constructor(ranges, about, onChoose) {
		Object.assign(this, { ranges, about, onChoose });
		this.all = ranges.runs.all.filter(bin =>
			bin.count === 1 && bin.key % 2 === 0 && ranges.nodeOf(bin).name === about.name);
		this.order = { title: 'time', ascends: false };
		this.slowest = this.all.reduce((most, run) => lengthOf(run) > lengthOf(most) ? run : most,
					       this.all[0]);
		this.chosen = this.slowest;
	}

	find({ start, end }) {
		return this.all.find(run => run.start === start && run.end === end);
	}

	step(direction) {
		const next = this.all[this.all.indexOf(this.chosen) + direction];

		if (next)
			this.onChoose(next);
	}

	drawBars(parent) {
		const { bars, least, most } = this.about, low = Math.max(least, 1);

		if (!bars.length)
			return;
		const box = element(parent, 'div'), ends = element(parent, 'div', 'note ends');
		const edge = place => low * (most / low) ** (place / bars.length);
		const time = this.chosen ? lengthOf(this.chosen) : NaN, highest = Math.max(...bars);

		box.id = 'bars';
		bars.forEach((count, i) => {
			const isChosen = (!i || time > edge(i)) && (i === bars.length - 1 || time <= edge(i + 1));
			const bar = element(box, 'i', isChosen && this.chosen ? 'chosen' : '');

			// By its root, or one slow run among thousands would not show.
			bar.style.height = count ? `${Math.max(100 * Math.sqrt(count / highest), 8)}%` : '0';
			bar.title = `${counted(count, 'run')} from ${asDuration(edge(i))} to ${asDuration(edge(i + 1))}`;
		});
		[asDuration(least), 'run time, on a logarithmic axis', asDuration(most)]
			.forEach(text => element(ends, 'span', '', text));
	}

	drawSteps(parent) {
		const steps = element(parent, 'div', 'steps');

		for (const [text, action] of [
			['Previous', () => this.step(-1)], ['Next', () => this.step(1)],
			['Slowest', () => this.onChoose(this.slowest)],
		])
			element(steps, 'button', '', text).onclick = action;
		element(steps, 'span', 'note',
			`${asCount(this.all.indexOf(this.chosen) + 1)} of ${asCount(this.all.length)}`);
	}

	// Returns whether merged data gave any figure.
	draw(parent) {
		const { name, runs, median, is_exact: isExact } = this.about;
		const list = element(parent, 'div'), comparison = element(parent, 'div');

		list.id = 'run-list';
		comparison.id = 'comparison';
		element(list, 'h2', '', name).title = name;
		element(list, 'p', 'note', `${counted(runs, 'run')}` +
			(runs ? `, with a median of ${isExact ? '' : '~'}${asDuration(median)}.` : '.') +
			(this.all.length < runs ? ` The page keeps ${asCount(this.all.length)} of them apart.` : ''));
		this.drawBars(list);
		if (!this.chosen)
			return false;
		this.drawSteps(list);
		const rows = new Map(this.all.map(run => [[run.start, lengthOf(run), run.tid], run]));

		new Table(element(list, 'div', 'list'), {
			columns: [['start', 'moment'], ['time', 'time'], ['thread', 'id']], rows: [...rows.keys()],
		}, { order: this.order, opens: cells => () => this.onChoose(rows.get(cells)) });
		return showComparison(comparison, this.ranges, this.chosen, this.all, median);
	}
}

// The lines for one box of a lane.
function describeRun(ranges, { start, end, label }) {
	let run;

	ranges.runs.within({ start, end }, bin => {
		if (bin.start === start && bin.end === end && bin.count === 1 &&
		    ranges.nodeOf(bin).name === label)
			run = bin;
	});
	if (!run)
		return ranges.events.length && !label.startsWith('unfinished: ') ?
		       ['its counts were merged with those of its neighbours'] : [];
	return ranges.events.flatMap(({ name }, i) => run.values[2 + 2 * i] ? [] :
		[`${name}: ${ranges.nodeOf(run).mark}${asCount(run.values[1 + 2 * i])}`]);
}
