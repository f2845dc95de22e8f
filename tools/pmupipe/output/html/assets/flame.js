// SPDX-License-Identifier: MIT
// The flame graph, with callers above their callees. A click widens a frame.

const FRAME_HEIGHT = 18, MIN_FRAME_WIDTH = 0.5;

class Flame {
	constructor(parent, stacks, { search, sampleTime }) {
		Object.assign(this, { parent, search, sampleTime });
		this.root = { function: ['all', ''], count: 0, self: 0, depth: 0, callees: new Map() };
		stacks.forEach(one => this.add(one));
		this.draw(this.root);
		const canvas = parent.querySelector('canvas');

		canvas.onmousemove = event => showTooltip(this.describe(this.frameAt(event)), event);
		canvas.onclick = event => this.draw(this.frameAt(event) ?? this.root);
	}

	add({ stack, count, isThinned }) {
		let frame = this.root;

		for (let level = stack.length; ; level--) {
			const caller = frame;

			frame.count += count;
			frame.isThinned ||= isThinned;
			if (!level)
				break;
			frame = getOrAdd(caller.callees, stack[level - 1], () => ({
				function: stack[level - 1], caller, count: 0, self: 0, depth: caller.depth + 1,
				callees: new Map(),
			}));
		}
		frame.self += count;
	}

	// By name, so that a frame keeps its place from one range to the next.
	lay(frame, left, width) {
		this.boxes.push({ frame, left, width });
		for (const callee of [...frame.callees.values()]
			.sort((a, b) => a.function[0] < b.function[0] ? -1 : 1)) {
			const own = width * callee.count / frame.count;

			if (own >= MIN_FRAME_WIDTH)
				this.lay(callee, left, own);
			left += own;
		}
	}

	draw(widest) {
		const width = this.parent.clientWidth - 16, light = themed('box-light');

		this.boxes = [];
		for (let caller = widest.caller; caller; caller = caller.caller)
			this.boxes.push({ frame: caller, left: 0, width });
		this.lay(widest, 0, width);
		const depth = this.boxes.reduce((most, { frame }) => Math.max(most, frame.depth), 0);
		const context = canvasIn(this.parent, width, (depth + 1) * FRAME_HEIGHT);
		const ink = themed('box-ink');

		for (const { frame, left, width: own } of this.boxes) {
			const [name] = frame.function, top = frame.depth * FRAME_HEIGHT;

			context.globalAlpha = matches(name, this.search) ? 1 : 0.3;
			context.fillStyle = colourOf(name, light);
			context.fillRect(left, top, own - (own > 3), FRAME_HEIGHT - 1);
			context.fillStyle = ink;
			if (own >= MIN_LABEL_WIDTH)
				drawLabel(context, name, left, top, own);
		}
	}

	frameAt({ offsetX, offsetY }) {
		return this.boxes.find(({ frame, left, width }) => offsetX >= left &&
			offsetX < left + width && frame.depth === Math.floor(offsetY / FRAME_HEIGHT))?.frame;
	}

	describe(frame) {
		if (!frame)
			return [];
		const mark = frame.isThinned ? '~' : '';

		return [...frame.function.filter(Boolean),
			`${mark}${counted(Math.round(frame.count), 'sample')}, ` +
			`${CELL_FORMATS.share(frame.count / this.root.count)}, ` +
			`about ${asDuration(frame.count * this.sampleTime)}`,
			`${mark}${asCount(Math.round(frame.self))} of them in the function itself`];
	}
}
