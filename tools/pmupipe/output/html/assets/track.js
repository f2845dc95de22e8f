// SPDX-License-Identifier: MIT
// One event or metric of one CPU. dygraphs draws the means, over our gaps and extremes.

const TRACK_HEIGHT = 48;

function trackColour(index) {
	const colours = themed('tracks').split(' ');

	return colours[index % colours.length];
}

// The same for all CPUs, so that they can be compared.
function trackLimits(cpus, index) {
	let least = 0, most = 0;

	for (const point of cpus.flatMap(cpu => cpu.points)) {
		const { mean, low, high } = point.values[index];

		least = Math.min(least, mean || 0, low || 0);
		most = Math.max(most, mean || 0, high || 0);
	}
	return [least, most || 1];
}

class Track {
	constructor(group, points, track) {
		this.points = points;
		this.track = track;
		this.row = element(group, 'div', 'row track');
		this.row.style.height = `${TRACK_HEIGHT}px`;
		const title = element(this.row, 'div', 'title', track.name);

		title.title = track.name;
		element(title, 'small', '', track.units);
		this.plot = element(this.row, 'div', 'plot');
	}

	value(point) {
		return point.values[this.track.index];
	}

	// Rows of [time, exact, estimate], at most about one for each pixel. NaN breaks a line.
	steps(view, points) {
		const steps = [], rows = [];

		for (const point of points) {
			const { mean, estimated } = this.value(point), last = steps.at(-1);
			const time = point.end - point.start;

			if (point.isGap || Number.isNaN(mean))
				continue;
			if (last && point.end - last.start < view.pixel) {
				last.end = point.end;
				last.sum += mean * time;
				last.time += time;
				last.estimated ||= estimated;
			} else {
				steps.push({ start: point.start, end: point.end, sum: mean * time, time, estimated });
			}
		}
		steps.forEach((step, i) => {
			const mean = step.sum / step.time, next = steps[i + 1];
			const pair = step.estimated ? [NaN, mean] : [mean, NaN];
			const end = Math.min(step.end, view.to);

			rows.push([Math.max(step.start, view.from), ...pair], [end, ...pair]);
			if (!next || next.start - step.end > view.pixel / 2)
				rows.push([end, NaN, NaN]);
		});
		return rows.length ? rows : [[view.from, NaN, NaN]];
	}

	drawAbsences(context, view, points) {
		const fill = (colour, start, end, height = TRACK_HEIGHT - 4) => {
			context.fillStyle = colour;
			context.fillRect(view.x(start), 2, Math.max(view.x(end) - view.x(start), 1), height);
		};
		const gap = themed('gap'), blank = themed('blank');
		let since = null;

		points.forEach((point, i) => {
			const next = points[i + 1];

			// In one piece, or the seams would show.
			if (Number.isNaN(this.value(point).mean))
				since ??= point.start;
			if (since !== null && !(next && Number.isNaN(this.value(next).mean))) {
				fill(blank, since, point.end);
				since = null;
			}
		});
		this.points.forEach((point, i) => {
			const next = this.points[i + 1];

			if (next?.start > point.end && next.start > view.from && point.end < view.to)
				fill(gap, point.end, next.start);
		});
		for (const point of points.filter(one => one.gap))
			fill(gap, point.start, point.end, point.isGap ? undefined : 4);
	}

	// Each extreme stands where it was, and is at least a pixel wide however short it was.
	drawExtremes(context, view, points, y) {
		const columns = new Map();
		const stretch = (time, one, other) => {
			const x = Math.floor(view.x(time)), [low, high] = columns.get(x) ?? [one, one];

			if (!Number.isNaN(one + other))
				columns.set(x, [Math.min(low, one, other), Math.max(high, one, other)]);
		};

		context.fillStyle = `${this.colour}1c`;
		for (const point of points) {
			const { mean, low, high, lowAt, highAt } = this.value(point);
			const left = view.x(point.start), width = view.x(point.end) - left;

			if (point.samples > 1) {
				stretch(lowAt, low, Number.isNaN(mean) ? low : mean);
				stretch(highAt, high, Number.isNaN(mean) ? high : mean);
				if (width > 2 && !point.isGap)
					context.fillRect(left, y(high), width, y(low) - y(high));
			} else if (width < 1 && !point.isGap) {
				stretch(point.start, mean, mean);
			}
		}
		context.fillStyle = `${this.colour}88`;
		for (const [x, [low, high]] of columns)
			context.fillRect(x, y(high) - 0.5, 1, y(low) - y(high) + 1);
	}

	draw(view) {
		const points = between(this.points, view.from, view.to);
		const [least, most] = this.track.limits, margin = (most - least) / 12;
		const options = {
			dateWindow: [view.from, view.to],
			underlayCallback: (context, area, chart) => {
				this.drawAbsences(context, view, points);
				context.fillStyle = themed('rule');
				context.fillRect(0, Math.round(chart.toDomYCoord(0)), view.width, 1);
				this.drawExtremes(context, view, points, value => chart.toDomYCoord(value));
			},
		};
		const bare = { drawAxis: false, drawGrid: false, ticker: () => [] };

		if (this.chart) {
			this.chart.updateOptions({ ...options, file: this.steps(view, points) });
			return;
		}
		this.colour = trackColour(this.track.index);
		this.row.style.setProperty('--own', this.colour);
		element(this.plot, 'span', 'scale', asRounded(most)).style.top = '0';
		element(this.plot, 'span', 'scale', asRounded(least)).style.bottom = '0';
		this.chart = new Dygraph(element(this.plot, 'div', 'chart'), this.steps(view, points), {
			...options, width: view.width, height: TRACK_HEIGHT, rightGap: 0,
			labels: ['time', 'exact', 'estimate'], series: { estimate: { strokePattern: [4, 3] } },
			colors: [this.colour, this.colour], strokeWidth: 1.3,
			valueRange: [least - margin, most + margin], axes: { x: bare, y: { ...bare } },
			legend: 'never', highlightCircleSize: 0, interactionModel: {},
		});
	}

	release() {
		this.chart?.destroy();
		this.chart = null;
		this.plot.replaceChildren();
	}

	// Of all that lies under the pointer, so that a spike need not be hit exactly.
	describe(time, reach) {
		const near = between(this.points, time - reach, time + reach);
		const point = between(near, time, time)[0], { name, units } = this.track;

		if (!point)
			return [name, 'not sampled'];
		const { mean, estimated } = this.value(point), mark = estimated ? '~' : '';
		const lines = [
			Number.isNaN(mean) ? `${name}: ${this.track.is_metric ? 'not available' : 'not counted'}` :
					     `${name}: ${mark}${asRounded(mean)} ${units}`,
			`${point.samples > 1 ? `mean of ${asCount(point.samples)} samples` : 'one sample'}, ` +
			`${asDuration(point.end - point.start)} from ${asMoment(point.start)}`,
		];

		if (point.gap)
			lines.push(point.isGap ? 'gap: ticks were lost or late, so only this mean is known' :
						 `${asDuration(point.gap)} of it in gaps`);
		if (near.length > 1 || point.samples > 1)
			lines.push(...this.describeExtremes(near));
		return lines;
	}

	describeExtremes(points) {
		const all = points.flatMap(point => {
			const { mean, estimated, low, high, lowAt, highAt } = this.value(point);

			return point.samples > 1 ? [[low, lowAt, estimated], [high, highAt, estimated]] :
						   [[mean, (point.start + point.end) / 2, estimated]];
		}).filter(([value]) => !Number.isNaN(value)).sort((a, b) => a[0] - b[0]);
		const line = (word, [value, time, estimated]) =>
			`${word} ${estimated ? '~' : ''}${asRounded(value)} at ${asMoment(time)}`;

		return all.length ? [line('lowest', all[0]), line('highest', all.at(-1))] : [];
	}
}
