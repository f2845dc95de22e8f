// SPDX-License-Identifier: MIT
// A table that sorts by any column. See tables.c for its cells.

const ROWS_AT_FIRST = 200;
const CELL_FORMATS = {
	text: String, id: String, count: asCount, time: asDuration, moment: asMoment,
	metric: value => value && Math.abs(value) < 0.1 ? value.toPrecision(2) :
							  value.toFixed(Math.abs(value) < 10 ? 2 : 1),
};

function cellValue(cell) {
	return Array.isArray(cell) ? cell[0] : cell;
}

function cellText(cell, kind) {
	if (cell === null)
		return kind === 'count' ? 'not counted' : 'n/a';
	const [value, estimated, coverage] = Array.isArray(cell) ? cell : [cell, false, 1];

	return (coverage < 1 ? `(${Math.round(100 * coverage)}%) ` : '') + (estimated ? '~' : '') +
	       CELL_FORMATS[kind](value);
}

// What is not known comes last either way.
function compareCells(a, b, direction) {
	if (a === null || b === null)
		return (a === null) - (b === null);
	return direction * (typeof a === 'string' ? a.localeCompare(b, 'en', { numeric: true }) : a - b);
}

class Table {
	constructor(parent, { title, columns, rows, left_out: leftOut }) {
		const section = element(parent, 'section');

		section.id = title.toLowerCase();
		element(section, 'h2', '', title);
		const table = element(element(section, 'div', 'scroller'), 'table');

		this.columns = columns;
		this.rows = rows;
		this.head = element(element(table, 'thead'), 'tr');
		this.body = element(table, 'tbody');
		columns.forEach(([name, kind, hint], index) => {
			const cell = element(this.head, 'th', kind);

			element(cell, 'button', '', name).title = hint;
			cell.onclick = () => this.sort(index);
		});
		this.more = element(section, 'button', 'note', `Show all ${asCount(rows.length)}`);
		this.more.hidden = rows.length <= ROWS_AT_FIRST;
		this.more.onclick = () => {
			this.more.hidden = true;
			this.fill();
		};
		if (rows.some(row => row.some(Array.isArray)))
			element(section, 'p', 'note', '~: an estimate. (N%): counted for that share.');
		if (leftOut)
			element(section, 'p', 'note',
				`${asCount(leftOut)} more did not fit: report --json has them all.`);
		this.fill();
	}

	sort(index) {
		const cell = this.head.children[index], earlier = cell.getAttribute('aria-sort');
		const ascends = earlier ? earlier === 'descending' :
					  ['text', 'id'].includes(this.columns[index][1]);

		for (const other of this.head.children)
			other.removeAttribute('aria-sort');
		cell.setAttribute('aria-sort', ascends ? 'ascending' : 'descending');
		this.rows.sort((a, b) =>
			compareCells(cellValue(a[index]), cellValue(b[index]), ascends ? 1 : -1));
		this.fill();
	}

	fill() {
		this.body.replaceChildren();
		for (const row of this.more.hidden ? this.rows : this.rows.slice(0, ROWS_AT_FIRST)) {
			const line = element(this.body, 'tr');

			this.columns.forEach(([, kind], i) => element(
				line, 'td', row[i] === null ? 'unknown' : kind, cellText(row[i], kind)));
		}
	}
}
