// SPDX-License-Identifier: MIT
// One run of a span beside its ordinary ones.

// A short run has hardly a sample, so the ordinary figures are means over this many.
const MAX_ORDINARY = 50, MAX_DIFFERENCES = 8, MAX_NESTED = 400, MAX_NEST_DEPTH = 6;

function lengthOf({ start, end }) {
	return end - start;
}

// How many levels it is below the other, or -1.
function depthWithin(node, outer) {
	let depth = 0;

	for (; node && node !== outer; node = node.parent)
		depth++;
	return node ? depth : -1;
}

// A map from titles to { kind, value, mark }, and whether merged data gave any.
function measureRun(ranges, run) {
	const figures = new Map(), node = ranges.nodeOf(run);
	let isThinned = false;
	const add = (title, kind, value, mark) => {
		const figure = getOrAdd(figures, title, () => ({ kind, value: 0, mark: '' }));

		figure.value += value;
		figure.mark ||= mark;
	};

	add('time', 'time', lengthOf(run), '');
	const slices = [...ranges.slices.sums(run)].filter(([key]) => ranges.threadNames[key][2] === run.tid);

	for (const [, sum] of slices) {
		add('off the CPU', 'time', Math.max(lengthOf(run) - sum.values[0], 0), sum.isThinned ? '~' : '');
		isThinned ||= sum.isThinned;
	}
	ranges.events.forEach(({ name }, i) => {
		if (!run.values[2 + 2 * i])
			add(name, 'count', run.values[1 + 2 * i], node.mark);
	});
	for (const [key, sum] of ranges.runs.sums(run, run.tid)) {
		if (key % 2 || depthWithin(ranges.nodes[key / 2], node) < 1)
			continue;
		add(`span ${ranges.nodes[key / 2].name}`, 'part', sum.values[0], sum.isThinned ? '~' : '');
		isThinned ||= sum.isThinned;
	}
	for (const one of ranges.stacks(run, run.tid)) {
		add(`function ${one.stack[0][0]}`, 'part', one.count * ranges.summary.sample_time, '~');
		isThinned ||= one.isThinned;
	}
	return { figures, isThinned };
}

// The run's own figures, and then the spans and functions that differ most.
function comparisonRows(own, others) {
	const all = new Map(others.flatMap(({ figures }) => [...figures]).concat([...own.figures]));
	const rows = [...all].map(([title, { kind, mark }]) => {
		const known = others.map(({ figures }) => figures.get(title)).filter(Boolean);
		const isPart = kind === 'part', nr = isPart ? others.length : known.length;
		const value = own.figures.get(title)?.value ?? (isPart ? 0 : null);
		const usual = nr ? total(known.map(one => one.value)) / nr : null;
		const text = (number, itsMark) =>
			cellText(number === null ? null : marked(number, itsMark), isPart ? 'time' : kind);
		const usualMark = known.find(one => one.mark)?.mark ?? '';
		const change = value === null || usual === null ? null : value - usual;

		return {
			isPart, size: Math.abs(change),
			cells: [title, text(value, mark), text(usual, usualMark), change === null ? '-' :
				(mark || usualMark) + (change < 0 ? '\u2212' : '+') + text(Math.abs(change), '')],
		};
	});

	return [...rows.filter(row => !row.isPart),
		...rows.filter(row => row.isPart).sort((a, b) => b.size - a.size).slice(0, MAX_DIFFERENCES)]
		.map(row => row.cells);
}

function drawNest(parent, ranges, run, title, widest) {
	const node = ranges.nodeOf(run);
	let deepest = 0;

	element(parent, 'h3', '', `${title}: ${asDuration(lengthOf(run))} from ${asMoment(run.start)}`);
	const box = element(parent, 'div', 'nest');

	ranges.runs.within(run, (bin, share) => {
		const depth = depthWithin(ranges.nodeOf(bin), node), { name } = ranges.nodeOf(bin);

		if (bin.count > 1 || share < 1 || bin.tid !== run.tid || depth < 0 ||
		    depth > MAX_NEST_DEPTH || box.childElementCount >= MAX_NESTED)
			return;
		const one = element(box, 'span', '', name);

		one.title = `${name}: ${asDuration(lengthOf(bin))}`;
		Object.assign(one.style, {
			left: `${100 * (bin.start - run.start) / widest}%`, top: `${17 * depth}px`,
			width: `${100 * lengthOf(bin) / widest}%`, background: colourOf(name),
		});
		deepest = Math.max(deepest, depth);
	});
	box.style.height = `${17 * (deepest + 1)}px`;
}

// Returns whether merged data gave any figure. The ordinary runs are the nearest to the median.
function showComparison(parent, ranges, run, runs, median) {
	const distance = one => Math.abs(lengthOf(one) - median);
	const ordinary = runs.filter(one => one !== run).sort((a, b) => distance(a) - distance(b))
		.slice(0, clamp(Math.floor(runs.length / 2), 1, MAX_ORDINARY));
	const own = measureRun(ranges, run), others = ordinary.map(one => measureRun(ranges, one));
	const widest = Math.max(lengthOf(run), lengthOf(ordinary[0] ?? run), 1);

	drawNest(parent, ranges, run, 'This run', widest);
	if (ordinary.length)
		drawNest(parent, ranges, ordinary[0], 'An ordinary run', widest);
	new Table(parent, {
		columns: [['', 'text'], ['this run', 'id'],
			  [`mean of ${counted(ordinary.length, 'ordinary run')}`, 'id'], ['change', 'id']],
		rows: comparisonRows(own, others),
	});
	return [own, ...others].some(({ isThinned }) => isThinned);
}
