// SPDX-License-Identifier: MIT
// A row of boxes: the threads of a CPU, the CPUs of a thread, or one depth of its spans.

const LANE_HEIGHT = 18, MIN_LABEL_WIDTH = 28;

class Lane {
	// describeRun yields the lines for one run, if the boxes are of spans.
	constructor(group, slices, title, describeRun = null) {
		this.slices = slices;
		this.describeRun = describeRun;
		this.row = element(group, 'div', 'row lane');
		this.row.style.height = `${LANE_HEIGHT}px`;
		element(this.row, 'div', 'title', title).title = title;
		this.plot = element(this.row, 'div', 'plot');
		slices.forEach(slice => colourOf(slice.label));
	}

	draw(view) {
		const context = canvasIn(this.plot, view.width, LANE_HEIGHT);
		const theme = { light: themed('box-light'), ink: themed('box-ink') };

		for (const slice of between(this.slices, view.from, view.to))
			this.drawSlice(context, view, slice, theme);
	}

	// One that stands for several is as tall as the share of the time that they fill.
	drawSlice(context, view, slice, theme) {
		const left = Math.max(view.x(slice.start), 0);
		const width = Math.min(view.x(slice.end), view.width) - left;
		const share = slice.count > 1 ? slice.busy / (slice.end - slice.start) : 1;
		const height = (LANE_HEIGHT - 2) * clamp(share || 0, 0.25, 1);

		context.globalAlpha = this.describeRun && !matches(slice.label, view.search) ? 0.2 : 1;
		context.fillStyle = colourOf(slice.label, width > 3 ? theme.light : '58%');
		context.fillRect(left, LANE_HEIGHT - 1 - height, Math.max(width - (width > 3), 1), height);
		context.fillStyle = theme.ink;
		if (width >= MIN_LABEL_WIDTH)
			drawLabel(context, slice.count > 1 ? `${asCount(slice.count)} merged` : slice.label,
				  left, 0, width);
	}

	release() {
		this.plot.replaceChildren();
	}

	sliceAt(time, reach) {
		return between(this.slices, time, time).at(-1) ??
		       between(this.slices, time - reach, time + reach)[0];
	}

	describe(time, reach) {
		const slice = this.sliceAt(time, reach);

		if (!slice)
			return [];
		const length = slice.end - slice.start;
		const when = `${asDuration(length)} from ${asMoment(slice.start)}`;

		if (slice.count > 1)
			return [`${asCount(slice.count)} merged, ${asDuration(slice.busy)} in all`,
				`within ${when}`, `longest: ${slice.label}, ${asDuration(slice.longest)}`];
		return [slice.label, when, `exactly ${asExactly(length)} from ${asExactly(slice.start)}`,
			...this.describeRun?.(slice) ?? []];
	}
}
