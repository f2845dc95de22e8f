// SPDX-License-Identifier: MIT
// A table whose rows may nest, and which sorts by any column. See tables.c for its cells.

const ROWS_AT_FIRST = 100, INDENT = 14, MAX_INDENTS = 16;
const CELL_FORMATS = {
	text: String, id: String, count: value => asCount(Math.round(value)), number: asCount,
	time: asDuration, moment: asMoment, share: value => `${(100 * value).toFixed(1)}%`,
	metric: value => value && Math.abs(value) < 0.1 ? value.toPrecision(2) :
							  value.toFixed(Math.abs(value) < 10 ? 2 : 1),
};
const MARK_NOTES = {
	'~': '~: an estimate.', '?': '?: a poor one, of runs under two periods.',
	'(': '(N%): counted for that share.',
};

// A cell that has nothing to be marked for is a plain number.
function marked(value, mark, coverage = 1) {
	return mark || coverage < 1 ? [value, mark || '', coverage] : value;
}

function cellValue(cell) {
	return Array.isArray(cell) ? cell[0] : cell;
}

function cellText(cell, kind) {
	if (cell === null)
		return { count: 'not counted', metric: 'n/a', id: '' }[kind] ?? '-';
	const [value, mark, coverage] = Array.isArray(cell) ? cell : [cell, '', 1];

	return (coverage < 1 ? `(${Math.floor(100 * coverage + 1e-9)}%) ` : '') + mark +
	       CELL_FORMATS[kind](value);
}

// What is not known comes last either way.
function compareCells(a, b, direction) {
	if (a === null || b === null)
		return (a === null) - (b === null);
	return direction * (typeof a === 'string' ? a.localeCompare(b, 'en', { numeric: true }) : a - b);
}

// From rows in their order and their depths, to those at the top with their children.
function nest(rows, depths) {
	const open = [{ children: [] }];

	rows.forEach((cells, i) => {
		const row = { cells, children: [] };

		open.length = Math.min((depths?.[i] ?? 0) + 1, open.length);
		open.at(-1).children.push(row);
		open.push(row);
	});
	return open[0].children;
}

class Table {
	// order is { title, ascends }, and is changed by a click. opens(cells) may yield an action.
	constructor(parent, { columns, rows, depths, left_out: leftOut },
		    { order = {}, search = '', opens = () => null, onSort = () => {} } = {}) {
		const table = element(parent, 'table');

		Object.assign(this, { columns, order, search, opens, top: nest(rows, depths) });
		this.head = element(element(table, 'thead'), 'tr');
		this.body = element(table, 'tbody');
		columns.forEach(([title, kind, hint]) => {
			const cell = element(this.head, 'th', kind);

			element(cell, 'button', '', title).title = hint ?? '';
			cell.onclick = () => {
				order.ascends = order.title === title ? !order.ascends :
						['text', 'id', 'moment'].includes(kind);
				order.title = title;
				onSort();
				this.fill();
			};
		});
		this.more = element(parent, 'button', 'note');
		this.more.onclick = () => this.fill(Infinity);
		this.note = element(parent, 'p', 'note');
		if (leftOut)
			element(parent, 'p', 'note',
				`${asCount(leftOut)} more did not fit: report --json has them all.`);
		this.fill();
	}

	// A row stays if its name, or one within it, is searched for.
	list(rows, depth, compare) {
		return [...rows].sort(compare).flatMap(({ cells, children }) => {
			const within = this.list(children, depth + 1, compare);

			return within.length || matches(`${cells[0]}`, this.search) ?
			       [{ cells, depth }, ...within] : [];
		});
	}

	fill(most = ROWS_AT_FIRST) {
		const { title, ascends } = this.order, marks = new Set();
		const index = this.columns.findIndex(column => column[0] === title);
		const rows = this.list(this.top, 0, (a, b) => index < 0 ? 0 :
			compareCells(cellValue(a.cells[index]), cellValue(b.cells[index]), ascends ? 1 : -1));

		[...this.head.children].forEach((cell, i) =>
			cell.ariaSort = i !== index ? null : ascends ? 'ascending' : 'descending');
		this.body.replaceChildren();
		rows.slice(0, most).forEach(row => this.addRow(row, marks));
		this.more.hidden = rows.length <= most;
		this.more.textContent = `Show all ${asCount(rows.length)}`;
		this.note.textContent = rows.length ?
			Object.keys(MARK_NOTES).filter(mark => marks.has(mark))
				.map(mark => MARK_NOTES[mark]).join(' ') :
			this.search ? 'No name here has that in it.' : 'There is nothing in this range.';
	}

	addRow({ cells, depth }, marks) {
		const action = this.opens(cells), line = element(this.body, 'tr', action ? 'opens' : '');

		this.columns.forEach(([, kind], i) => {
			const value = cellValue(cells[i]);
			const cell = element(line, 'td', value === null ? 'unknown' : kind,
					     cellText(cells[i], kind));

			if (Array.isArray(cells[i]))
				marks.add(cells[i][1]).add(cells[i][2] < 1 ? '(' : '');
			if (kind === 'share')
				cell.style.setProperty('--share', `${100 * value}%`);
			else if (value !== null && ['text', 'time', 'moment'].includes(kind))
				cell.title = kind === 'text' ? value : asExactly(value);
		});
		line.firstChild.style.paddingLeft = `${8 + INDENT * Math.min(depth, MAX_INDENTS)}px`;
		if (!action)
			return;
		line.tabIndex = 0;
		line.onclick = action;
		line.onkeydown = event => event.key === 'Enter' && action();
	}
}
