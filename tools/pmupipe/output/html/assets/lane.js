// SPDX-License-Identifier: MIT
// A row of boxes: the threads of a CPU, the CPUs of a thread, or one depth of its spans.

const LANE_HEIGHT = 18, MIN_LABEL_WIDTH = 28;

function hueOf(label) {
	let hash = 0;

	for (const letter of label)
		hash = (hash * 31 + letter.codePointAt(0)) % 9973;
	// The golden angle keeps similar names apart.
	return hash * 137.508 % 360;
}

class Lane {
	constructor(group, slices, title) {
		this.slices = slices;
		this.row = element(group, 'div', 'row lane');
		this.row.style.height = `${LANE_HEIGHT}px`;
		element(this.row, 'div', 'title', title).title = title;
		this.plot = element(this.row, 'div', 'plot');
	}

	draw(view) {
		const canvas = this.plot.firstChild ?? element(this.plot, 'canvas');
		const context = canvas.getContext('2d');

		canvas.width = view.width * devicePixelRatio;
		canvas.height = LANE_HEIGHT * devicePixelRatio;
		canvas.style.width = `${view.width}px`;
		context.scale(devicePixelRatio, devicePixelRatio);
		context.font = '11px system-ui, sans-serif';
		for (const slice of between(this.slices, view.from, view.to))
			this.drawSlice(context, view, slice);
	}

	// One that stands for several is as tall as the share of the time that they fill.
	drawSlice(context, view, slice) {
		const left = Math.max(view.x(slice.start), 0);
		const width = Math.min(view.x(slice.end), view.width) - left;
		const share = slice.count > 1 ? slice.busy / (slice.end - slice.start) : 1;
		const height = (LANE_HEIGHT - 2) * clamp(share || 0, 0.25, 1);

		context.fillStyle = `hsl(${slice.hue ??= hueOf(slice.label)} 55% ${width > 3 ? 76 : 64}%)`;
		context.fillRect(left, LANE_HEIGHT - 1 - height, Math.max(width - (width > 3), 1), height);
		if (width < MIN_LABEL_WIDTH)
			return;
		context.save();
		context.beginPath();
		context.rect(left, 0, width - 4, LANE_HEIGHT);
		context.clip();
		context.fillStyle = '#1d2433';
		context.fillText(slice.count > 1 ? `${asCount(slice.count)} merged` : slice.label,
				 left + 4, 13);
		context.restore();
	}

	release() {
		this.plot.replaceChildren();
	}

	describe(time, reach) {
		const slice = between(this.slices, time, time).at(-1) ??
			      between(this.slices, time - reach, time + reach)[0];

		if (!slice)
			return [];
		const when = `${asDuration(slice.end - slice.start)} from ${asMoment(slice.start)}`;

		if (slice.count === 1)
			return [slice.label, when];
		return [`${asCount(slice.count)} merged, ${asDuration(slice.busy)} in all`, `within ${when}`,
			`longest: ${slice.label}, ${asDuration(slice.longest)}`];
	}
}
