// SPDX-License-Identifier: MIT
// The tables of a selected range. The files range_*.c say what the keys and the values are.

const EVERYTHING = { start: -Infinity, end: Infinity };
const NOT_KEPT = ['(functions that did not fit)', ''];

function total(numbers) {
	return numbers.reduce((sum, number) => sum + number, 0);
}

function getOrAdd(map, key, make) {
	if (!map.has(key))
		map.set(key, make());
	return map.get(key);
}

// Each method yields a table with isThinned, which says that merged data gave some of its figures.
class Ranges {
	constructor({ spans, threads, stacks, events, summary }) {
		Object.assign(this, { events, summary });
		this.names = spans.names;
		this.leftOut = spans.left_out;
		this.nodes = spans.nodes.map(([parent, name, operator, isBarrier, isHidden, mark], i) => ({
			key: 2 * i, parent, name: spans.names[name].name, operator: spans.operators[operator],
			isBarrier, isHidden, mark, children: [],
		}));
		for (const node of this.nodes)
			(node.parent = this.nodes[node.parent])?.children.push(node);
		this.threadNames = threads.all;
		this.frames = stacks.frames.map(([caller, index]) => ({
			caller, function: stacks.functions[index],
		}));
		this.runs = new Bins(spans.bins);
		this.slices = new Bins(threads.bins);
		this.samples = new Bins(stacks.bins);
		this.instructions = events.findIndex(one => one.is_instructions &&
			events.some(other => other.is_cycles && other.flags === one.flags));
		this.cycles = events.findIndex(one =>
			one.is_cycles && one.flags === events[this.instructions]?.flags);
	}

	nodeOf(bin) { return this.nodes[bin.key >> 1]; }

	eventColumns(nrEvents) {
		return [...this.events.slice(0, nrEvents).map(({ name }) => [name, 'count']),
			...Math.max(this.instructions, this.cycles) < nrEvents && this.cycles >= 0 ?
			[['IPC', 'metric']] : []];
	}

	withIpc(cells) {
		if (this.cycles < 0 || Math.max(this.instructions, this.cycles) >= cells.length)
			return cells;
		const [above, below] = [this.instructions, this.cycles].map(i => cells[i]);
		const isAlike = above !== null && cellValue(below) && (above[2] ?? 1) === 1 &&
				(below[2] ?? 1) === 1;

		return [...cells, isAlike ? marked(cellValue(above) / cellValue(below), above[1]) : null];
	}

	// Of runs and adoptions, whose number is parts.
	spanCounts(sum, parts, mark) {
		return this.withIpc(this.events.map((_, i) => {
			const coverage = 1 - sum.values[2 + 2 * i] / parts;

			return !(coverage > 1e-6) ? null :
			       marked(sum.values[1 + 2 * i], mark || (sum.isCut ? '~' : ''), coverage);
		}));
	}

	// A map from each node that ran, or has one within it that did.
	nodeSums(range, tid) {
		const sums = this.runs.sums(range, tid), result = new Map();
		const none = () => new Sum(this.runs.nrValues);

		for (const node of [...this.nodes].reverse()) {
			const inner = node.children.filter(child => result.has(child));

			if (!sums.has(node.key) && !sums.has(node.key + 1) && !inner.length)
				continue;
			const own = sums.get(node.key) ?? none(), adopted = sums.get(node.key + 1) ?? none();
			const timeOf = isBarrier => total(inner.filter(child => child.isBarrier === isBarrier)
				.map(child => result.get(child).own.values[0]));
			const below = inner.reduce((sum, child) =>
				sum.add(result.get(child).adopted).add(result.get(child).below), none());

			result.set(node, {
				own, adopted, below, waiting: timeOf(true),
				self: Math.max(own.values[0] - timeOf(false), 0),
				isThinned: own.isThinned || inner.some(child => result.get(child).own.isThinned),
			});
		}
		return result;
	}

	spanRow(node, { own, adopted, below, self, isThinned }, whole) {
		const workers = new Sum(own.values.length).add(adopted).add(below);
		const mark = own.isThinned ? '~' : '';

		return [node.name, own.values[0] / (whole || 1), marked(own.values[0], mark),
			marked(self, isThinned ? '~' : ''), marked(own.count, mark),
			...this.spanCounts(new Sum(own.values.length).add(own).add(workers),
					   own.count + workers.count, node.mark || (below.count ? '~' : ''))];
	}

	spans(range) {
		const sums = this.nodeSums(range), rows = [], depths = [];
		const whole = total([...sums].filter(([node]) => !sums.get(node.parent)?.own.count)
			.map(([, { own }]) => own.values[0]));
		const add = (node, depth) => {
			if (!sums.has(node) || node.isHidden)
				return;
			rows.push(this.spanRow(node, sums.get(node), whole));
			depths.push(depth);
			node.children.forEach(child => add(child, depth + 1));
		};

		this.nodes.filter(node => !node.parent).forEach(node => add(node, 0));
		return {
			columns: [['span', 'text'], ['share', 'share'], ['time', 'time'], ['self', 'time'],
				  ['runs', 'count'], ...this.eventColumns(this.events.length)],
			rows, depths, left_out: this.leftOut,
			isThinned: [...sums.values()].some(({ isThinned }) => isThinned),
		};
	}

	operators(range) {
		const all = new Map();

		for (const [node, { own, adopted, self, waiting, isThinned }] of this.nodeSums(range)) {
			if (node.operator === undefined)
				continue;
			const one = getOrAdd(all, node.operator, () => ({
				sum: new Sum(own.values.length), time: 0, runs: 0, waiting: 0, mark: '',
			}));

			one.sum.add(own).add(adopted).isThinned ||= isThinned;
			one.time += self;
			one.runs += own.count;
			one.waiting += waiting;
			one.mark ||= node.mark;
		}
		const whole = total([...all.values()].map(({ time }) => time));

		return {
			columns: [['operator', 'text'], ['share', 'share'], ['time', 'time'], ['runs', 'count'],
				  ['waiting', 'time'], ...this.eventColumns(this.events.length)],
			rows: [...all].map(([name, { sum, time, runs, waiting, mark }]) => [
				name, time / (whole || 1),
				...[time, runs, waiting].map(value => marked(value, sum.isThinned ? '~' : '')),
				...this.spanCounts(sum, sum.count, mark)]),
			left_out: this.leftOut, isThinned: [...all.values()].some(({ sum }) => sum.isThinned),
		};
	}

	threadRow(names, { values, isCut, isThinned }, whole) {
		const [time, switches] = values, nrEvents = (values.length - 2) / 2;

		return [...names, time / (whole || 1), marked(time, isThinned ? '~' : ''),
			marked(switches, isCut ? '~' : ''),
			...this.withIpc(this.events.slice(0, nrEvents).map((event, i) => {
				const count = values[2 + 2 * i], coverage = 1 - values[3 + 2 * i] / time;

				if (!(coverage > 1e-6))
					return null;
				if (coverage < 1 && this.summary.is_multiplexed)
					return marked(count / coverage, '~', coverage);
				return marked(count, isCut || event.is_divided ? '~' : '', coverage);
			}))];
	}

	threads(range) {
		const sums = [...this.slices.sums(range)], processes = new Map(), rows = [], depths = [];
		const whole = total(sums.map(([, { values }]) => values[0]));
		const add = (names, sum, depth) => {
			rows.push(this.threadRow(names, sum, whole));
			depths.push(depth);
		};

		for (const [key, sum] of sums) {
			const [name, pid = null, tid = null, process] = this.threadNames[key];

			getOrAdd(processes, pid ?? name, () => []).push({ names: [name, pid, tid], process, sum });
		}
		for (const own of processes.values()) {
			if (own.length > 1)
				add([own[0].process, own[0].names[1], null],
				    own.reduce((all, { sum }) => all.add(sum), new Sum(this.slices.nrValues)), 0);
			own.forEach(({ names, sum }) => add(names, sum, own.length > 1 ? 1 : 0));
		}
		return {
			columns: [['thread', 'text'], ['pid', 'id'], ['tid', 'id'], ['share', 'share'],
				  ['time', 'time'], ['switches', 'count'],
				  ...this.eventColumns((this.slices.nrValues - 2) / 2)],
			rows, depths, isThinned: sums.some(([, sum]) => sum.isThinned),
		};
	}

	// A list of { stack, count, isThinned }. A stack has the innermost function first.
	stacks(range, tid) {
		return [...this.samples.sums(range, tid)].map(([key, { count, isThinned }]) => {
			const stack = key % 2 ? [NOT_KEPT] : [];

			for (let frame = this.frames[key >> 1]; frame.function; frame = this.frames[frame.caller])
				stack.push(frame.function);
			return { stack, count, isThinned };
		});
	}

	functions(range) {
		const stacks = this.stacks(range), all = new Map();
		const whole = total(stacks.map(({ count }) => count)), { sample_time: each } = this.summary;
		const of = one => getOrAdd(all, one, () => ({ self: 0, within: 0, mark: '' }));

		for (const { stack, count, isThinned } of stacks) {
			of(stack[0]).self += count;
			of(stack[0]).mark ||= isThinned ? '~' : '';
			new Set(stack).forEach(one => of(one).within += count);
		}
		const nrColumns = this.summary.has_stacks ? 6 : 5;

		return {
			columns: [['function', 'text'], ['object', 'text'], ['share', 'share'], ['self', 'time'],
				  ['samples', 'count'], ['with callees', 'share']].slice(0, nrColumns),
			rows: [...all].map(([one, { self, within, mark }]) => [
				...one, self / whole, marked(self * each, '~'), marked(self, mark), within / whole,
			].slice(0, nrColumns)),
			isThinned: stacks.some(({ isThinned }) => isThinned),
		};
	}
}
