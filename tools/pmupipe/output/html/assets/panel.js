// SPDX-License-Identifier: MIT
// The tabs below the timeline. Most follow its selection.

const FLAME = 'Flame graph', RUNS = 'Runs';
const THINNED = ' This capture was thinned to fit the page, and figures from merged data have a ~.';

class Panel {
	// onChoose(run) is to show it on the timeline.
	constructor(tables, ranges, onChoose) {
		Object.assign(this, { ranges, onChoose, selection: address.getRange('selection') });
		this.tables = new Map(tables.filter(({ rows }) => rows.length).map(one => [one.title, one]));
		this.orders = new Map();
		this.titles = [...this.tables.keys()].flatMap(title => [
			title, ...title === 'Functions' && ranges.samples.all.length ? [FLAME] : []]);
		byId('search').value = address.get('search') ?? '';
		this.setRuns(address.get('span'), this.selection);
		this.tab = [...this.titles, this.runs && RUNS].find(one => one === address.get('tab')) ??
			   this.titles[0];
		const [title, direction] = address.get('sort')?.split(/ (?=\w+$)/) ?? [];

		if (title)
			this.orders.set(this.tab, { title, ascends: direction === 'up' });
	}

	// Returns whether there is a span of that name.
	setRuns(name, range) {
		const about = this.ranges.names.find(one => one.name === name);

		if (about && about !== this.runs?.about)
			this.runs = new Runs(this.ranges, about, this.onChoose);
		if (about && range)
			this.runs.chosen = this.runs.find(range) ?? this.runs.chosen;
		return !!about;
	}

	// Goes to the run in that range, or else to the slowest.
	openRuns(name, range) {
		if (!this.setRuns(name, range))
			return false;
		address.set('span', name);
		this.tab = RUNS;
		if (this.runs.chosen)
			this.onChoose(this.runs.chosen);
		else
			this.draw();
		return true;
	}

	// The name itself, or else the longest span that has it in its name.
	openSearched() {
		const search = byId('search').value, { names } = this.ranges;

		this.openRuns((names.find(({ name }) => name === search) ??
			       names.find(({ name }) => matches(name, search)))?.name);
	}

	select(range) {
		this.selection = range;
		const run = range && this.runs?.find(range);

		if (run)
			this.runs.chosen = run;
		else if (range && this.tab === RUNS)
			this.tab = this.titles[0];
		this.draw();
	}

	drawTabs() {
		const hadFocus = byId('tabs').contains(document.activeElement);

		byId('tabs').replaceChildren();
		for (const title of [...this.titles, ...this.runs ? [RUNS] : []]) {
			const button = element(byId('tabs'), 'button', '', title);

			button.role = 'tab';
			button.ariaSelected = title === this.tab;
			button.onclick = () => {
				this.tab = title;
				this.draw();
			};
			if (hadFocus && title === this.tab)
				button.focus();
		}
	}

	drawFlame(parent) {
		const stacks = this.ranges.stacks(this.selection ?? EVERYTHING);

		if (stacks.length)
			this.flame = new Flame(parent, stacks, {
				search: byId('search').value, sampleTime: this.ranges.summary.sample_time,
			});
		element(parent, 'p', 'note', !stacks.length ? 'There is no sample in this range.' :
			this.ranges.summary.has_stacks ? 'A click widens a frame.' :
			'This capture has no callers: record with -g.');
		return stacks.some(({ isThinned }) => isThinned);
	}

	drawTable(parent, table) {
		const order = getOrAdd(this.orders, this.tab, () => ({ title: 'share', ascends: false }));
		const names = new Set(['Spans', 'Operators'].includes(this.tab) ?
				      this.ranges.names.map(({ name }) => name) : []);
		const onSort = () => address.set('sort', order.title === 'share' && !order.ascends ? null :
						 `${order.title} ${order.ascends ? 'up' : 'down'}`);

		new Table(parent, table, {
			order, search: byId('search').value, onSort,
			opens: ([name]) => names.has(name) && (() => this.openRuns(name)),
		});
		onSort();
		return table.isThinned;
	}

	draw() {
		const { tab, selection } = this, ofRange = this.ranges[tab?.toLowerCase()];
		const follows = tab === FLAME || typeof ofRange === 'function';

		this.drawTabs();
		address.set('tab', tab === this.titles[0] ? null : tab);
		byId('pane').replaceChildren();
		const parent = element(byId('pane'), 'div');

		parent.id = tab?.split(' ')[0].toLowerCase() ?? 'nothing';
		const isThinned = tab === RUNS ? this.runs.draw(parent) :
				  tab === FLAME ? this.drawFlame(parent) :
				  tab && this.drawTable(parent, selection && follows ?
					ofRange.call(this.ranges, selection) : this.tables.get(tab));

		byId('scope-text').textContent = this.describeScope(follows) + (isThinned ? THINNED : '');
		byId('zoom-selection').hidden = byId('clear').hidden = !selection;
	}

	describeScope(follows) {
		const { selection } = this;

		if (!selection)
			return 'The whole capture. Drag on the timeline to select a part.';
		const range = `${asDuration(lengthOf(selection))} from ${asMoment(selection.start)}`;

		return follows || this.tab === RUNS ? `Selected: ${range}.` :
						      `The whole capture, and not the selected ${range}.`;
	}
}
