// SPDX-License-Identifier: MIT
// The view, kept in the page's address so that a reload or a link shows the same.

const address = {
	values: new URLSearchParams(location.hash.slice(1)),

	get(name) { return this.values.get(name); },

	// Like { start: 1, end: 2 }, or null.
	getRange(name) {
		const [start, end] = (this.get(name) ?? '').split('_').map(Number);

		return end >= start && Number.isFinite(end - start) ? { start, end } : null;
	},

	// Browsers limit how often the address may change, and the view moves with each frame.
	set(name, value) {
		if (value === null || value === undefined)
			this.values.delete(name);
		else
			this.values.set(name, value);
		clearTimeout(this.timer);
		this.timer = setTimeout(() => this.write(), 150);
	},

	setRange(name, range) {
		this.set(name, range && `${Math.round(range.start)}_${Math.round(range.end)}`);
	},

	write() {
		history.replaceState(null, '', `#${this.values}`);
	},
};

addEventListener('hashchange', () => location.reload());
