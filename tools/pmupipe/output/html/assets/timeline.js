// SPDX-License-Identifier: MIT
// The time axis that all tracks and lanes share, and the ways to move along it.

const MIN_VIEW = 1000, TICK_SPACING = 120, MIN_DRAG = 4, POINTER_REACH = 2;

class Timeline {
	// Each row has a row and a plot element, draw(), release() and describe().
	// The listener has onSelect(range or null) and onPick(slice), for a click on a run.
	constructor(rows, start, end, listener) {
		const view = address.getRange('view');

		this.rows = rows;
		this.start = start;
		this.end = Math.max(end, start + MIN_VIEW);
		this.listener = listener;
		this.drawn = new Map();
		this.selection = address.getRange('selection');
		this.listenToPointer();
		this.listenToControls();
		this.show(view?.start ?? this.start, view?.end ?? this.end);
	}

	get isZoomed() { return this.view.length < this.end - this.start; }

	show(from, to) {
		const length = clamp(to - from, MIN_VIEW, this.end - this.start);
		const width = Math.max(byId('axis').clientWidth, 1), pixel = length / width;

		from = clamp(from, this.start, this.end - length);
		this.view = {
			from, to: from + length, length, width, pixel, search: byId('search').value,
			x: time => clamp((time - from) / pixel, -width, 2 * width),
		};
		byId('range').textContent = `${asDuration(length)} from ${asMoment(from)}`;
		address.setRange('view', this.isZoomed ? { start: from, end: from + length } : null);
		showTooltip([]);
		this.drawAxis();
		this.place(byId('selection'), this.selection);
		this.drawRows();
	}

	showAround({ start, end }, margin) {
		this.show(start - margin * (end - start), end + margin * (end - start));
	}

	select(range) {
		this.selection = range && { start: Math.round(range.start), end: Math.round(range.end) };
		address.setRange('selection', this.selection);
		this.place(byId('selection'), this.selection);
		this.listener.onSelect(this.selection);
	}

	// Those of the first are brought into sight.
	reveal(groups) {
		document.querySelectorAll('.group.chosen').forEach(one => one.classList.remove('chosen'));
		for (const group of groups.filter(Boolean).reverse()) {
			group.hidden = false;
			group.classList.add('chosen');
			group.scrollIntoView({ block: 'nearest' });
		}
		this.drawRows();
	}

	redraw() {
		this.drawn.forEach((_, row) => row.release());
		this.drawn.clear();
		this.move(0);
	}

	zoom(factor, around = this.pointer ? this.timeAt(this.pointer) :
					     this.view.from + this.view.length / 2) {
		const { from, to, length } = this.view;

		factor = Math.max(factor, MIN_VIEW / length);
		this.show(around - (around - from) * factor, around + (to - around) * factor);
	}

	move(time) {
		this.show(this.view.from + time, this.view.to + time);
	}

	drawAxis() {
		const { from, to, pixel, x } = this.view, least = TICK_SPACING * pixel;
		const power = 10 ** Math.floor(Math.log10(least));
		const step = power * [1, 2, 5, 10].find(factor => factor * power >= least);
		const first = Math.ceil(from / step) * step;

		byId('axis').replaceChildren();
		for (let i = 0; i * step < to - first - least / 2; i++) {
			const tick = element(byId('axis'), 'span', '', asMoment(first + i * step, step));

			tick.style.left = `${x(first + i * step)}px`;
		}
	}

	// Only rows near the window have a canvas, since there may be thousands.
	drawRows() {
		const near = new Set(this.rows.filter(({ row }) => {
			const box = row.getBoundingClientRect();

			return box.height && box.bottom > -innerHeight / 2 && box.top < 1.5 * innerHeight;
		}));

		for (const [row, view] of this.drawn) {
			if (!near.has(row) || view.width !== this.view.width) {
				row.release();
				this.drawn.delete(row);
			}
		}
		for (const row of near) {
			if (this.drawn.get(row) !== this.view)
				row.draw(this.view);
			this.drawn.set(row, this.view);
		}
	}

	// Lays a box over all rows, or hides it.
	place(box, times) {
		const { from, to, x, width } = this.view;

		box.hidden = !times || times.end < from || times.start > to;
		if (box.hidden)
			return;
		const left = Math.max(x(times.start), 0);

		box.style.left = `calc(var(--gutter) + ${left}px)`;
		box.style.width = `${Math.min(x(times.end), width) - left}px`;
	}

	timeAt(event) {
		return this.view.from +
		       (event.clientX - byId('axis').getBoundingClientRect().left) * this.view.pixel;
	}

	selected(event) {
		const times = [this.drag.time, clamp(this.timeAt(event), this.view.from, this.view.to)];

		return { start: Math.min(...times), end: Math.max(...times) };
	}

	rowAt(event) {
		return [...this.drawn.keys()].find(({ plot }) => plot.contains(event.target));
	}

	hover(event) {
		const row = this.rowAt(event), time = this.timeAt(event);

		this.pointer = event.target.closest?.('.plot, #axis') ? event : null;
		this.place(byId('cursor'), row && { start: time, end: time });
		if (!event.target.closest?.('#flame'))
			showTooltip(row && !this.drag ?
				    row.describe(time, POINTER_REACH * this.view.pixel) : [], event);
	}

	release(event) {
		const range = this.selected(event), row = this.rowAt(event), { pixel } = this.view;
		const slice = row?.describeRun && row.sliceAt(range.start, POINTER_REACH * pixel);

		if (range.end - range.start > MIN_DRAG * pixel)
			this.select(range);
		else if (slice?.count === 1)
			this.listener.onPick(slice);
		else
			this.select(null);
	}

	listenToPointer() {
		const area = byId('scroller');

		area.addEventListener('mousedown', event => {
			if (!event.button && event.target.closest('.plot, #axis'))
				this.drag = { time: this.timeAt(event), moves: event.shiftKey };
		});
		addEventListener('mousemove', event => {
			if (this.drag?.moves)
				this.move(this.drag.time - this.timeAt(event));
			else if (this.drag)
				this.place(byId('selection'), this.selected(event));
			this.hover(event);
		});
		addEventListener('mouseup', event => {
			if (this.drag && !this.drag.moves)
				this.release(event);
			this.drag = null;
		});
		area.addEventListener('dblclick', () => this.show(this.start, this.end));
		area.addEventListener('wheel', event => {
			if (event.ctrlKey || event.metaKey)
				this.zoom(2 ** clamp(event.deltaY / 120, -1, 1), this.timeAt(event));
			else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
				this.move((event.deltaX || event.deltaY) * this.view.pixel);
			else
				return;
			event.preventDefault();
		}, { passive: false });
		area.addEventListener('scroll', () => {
			showTooltip([]);
			this.drawRows();
		});
	}

	listenToControls() {
		const keys = {
			w: () => this.zoom(0.5), a: () => this.move(-this.view.length / 4),
			s: () => this.zoom(2), d: () => this.move(this.view.length / 4),
			enter: () => this.selection && this.show(this.selection.start, this.selection.end),
			escape: () => this.selection ? this.select(null) : this.show(this.start, this.end),
		};

		this.keys = {
			...keys, arrowup: keys.w, arrowleft: keys.a, arrowdown: keys.s, arrowright: keys.d,
		};
		byId('zoom-in').onclick = keys.w;
		byId('zoom-out').onclick = keys.s;
		byId('zoom-selection').onclick = keys.enter;
		byId('clear').onclick = () => this.select(null);
		byId('reset').onclick = () => this.show(this.start, this.end);
		addEventListener('resize', () => this.move(0));
	}
}
