// SPDX-License-Identifier: MIT
// The time axis that all tracks and lanes share, and the ways to move along it.

const MIN_VIEW = 1000, TICK_SPACING = 120, MIN_DRAG = 4, POINTER_REACH = 2;

class Timeline {
	// Each row has a row and a plot element, draw(), release() and describe().
	constructor(rows, start, end) {
		this.rows = rows;
		this.start = start;
		this.end = Math.max(end, start + MIN_VIEW);
		this.drawn = new Map();
		this.listenToPointer();
		this.listenToControls();
		this.show(this.start, this.end);
	}

	show(from, to) {
		const length = clamp(to - from, MIN_VIEW, this.end - this.start);
		const width = Math.max(byId('axis').clientWidth, 1), pixel = length / width;

		from = clamp(from, this.start, this.end - length);
		this.view = {
			from, to: from + length, length, width, pixel,
			x: time => clamp((time - from) / pixel, -width, 2 * width),
		};
		byId('range').textContent = `${asDuration(length)} from ${asMoment(from)}`;
		this.drawAxis();
		this.place(byId('mark'), this.mark);
		this.drawRows();
	}

	zoom(factor, around = this.view.from + this.view.length / 2) {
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

	hover(event) {
		const row = [...this.drawn.keys()].find(({ plot }) => plot.contains(event.target));
		const time = this.timeAt(event), tooltip = byId('tooltip');
		const lines = row && !this.drag ? row.describe(time, POINTER_REACH * this.view.pixel) : [];

		this.place(byId('cursor'), row && { start: time, end: time });
		tooltip.textContent = lines.join('\n');
		tooltip.hidden = !lines.length;
		tooltip.style.left = '0';
		tooltip.style.top =
			`${Math.min(event.clientY + 16, innerHeight - tooltip.offsetHeight - 4)}px`;
		tooltip.style.left =
			`${Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 24)}px`;
	}

	listenToPointer() {
		const area = byId('timeline');

		area.addEventListener('mousedown', event => {
			if (!event.button && event.target.closest('.plot'))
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
			const { start, end } = this.drag && !this.drag.moves ? this.selected(event) : {};

			this.drag = null;
			this.place(byId('selection'), null);
			if (end - start > MIN_DRAG * this.view.pixel)
				this.show(start, end);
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
	}

	listenToControls() {
		const keys = {
			w: () => this.zoom(0.5), a: () => this.move(-this.view.length / 4),
			s: () => this.zoom(2), d: () => this.move(this.view.length / 4),
		};

		byId('zoom-in').onclick = keys.w;
		byId('zoom-out').onclick = keys.s;
		byId('reset').onclick = () => this.show(this.start, this.end);
		addEventListener('keydown', event => {
			if (!event.ctrlKey && !event.metaKey && !event.altKey)
				keys[event.key]?.();
		});
		addEventListener('scroll', () => {
			byId('tooltip').hidden = true;
			this.drawRows();
		});
		addEventListener('resize', () => this.move(0));
	}
}
