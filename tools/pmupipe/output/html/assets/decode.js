// SPDX-License-Identifier: MIT
// Unpacks what points.c and lanes.c wrote. Both yield things with a start and an end, in order.

class Unpacker {
	constructor(base64) {
		const text = atob(base64), bytes = new Uint8Array(text.length);

		for (let i = 0; i < text.length; i++)
			bytes[i] = text.charCodeAt(i);
		this.view = new DataView(bytes.buffer);
		this.at = 0;
	}

	get done() { return this.at >= this.view.byteLength; }
	skip(bytes) { return (this.at += bytes) - bytes; }
	u8() { return this.view.getUint8(this.skip(1)); }
	u16() { return this.view.getUint16(this.skip(2), true); }
	u32() { return this.view.getUint32(this.skip(4), true); }
	f32() { return this.view.getFloat32(this.skip(4), true); }
	f64() { return this.view.getFloat64(this.skip(8), true); }

	// Not by shifts, which have only 32 bits.
	leb128() {
		let number = 0;

		for (let scale = 1; ; scale *= 128) {
			const byte = this.u8();

			number += (byte & 127) * scale;
			if (byte < 128)
				return number;
		}
	}
}

function decodeValue(input, point) {
	const mean = input.f32(), estimated = !!input.u8();
	const place = () => point.start + input.u16() / 65535 * (point.end - point.start);

	if (point.samples === 1)
		return { mean, estimated };
	return { mean, estimated, low: input.f32(), high: input.f32(), lowAt: place(), highAt: place() };
}

function decodePoints(base64, nrTracks) {
	const input = new Unpacker(base64), points = [];

	while (!input.done) {
		const point = {
			start: input.f64(), end: input.f64(), gap: input.f32(), samples: input.u32(),
		};

		point.isGap = point.gap >= Math.fround(point.end - point.start);
		point.values = Array.from({ length: nrTracks }, () => decodeValue(input, point));
		points.push(point);
	}
	return points.sort((a, b) => a.start - b.start);
}

// A map from the number of a lane.
function decodeSlices(base64, labels) {
	const input = new Unpacker(base64), lanes = new Map();

	while (!input.done) {
		const slice = {
			start: input.f64(), end: input.f64(), busy: input.f32(), longest: input.f32(),
			count: input.u32(), lane: input.u16(), label: labels[input.u16()],
		};

		if (!lanes.has(slice.lane))
			lanes.set(slice.lane, []);
		lanes.get(slice.lane).push(slice);
	}
	return lanes;
}

function between(things, from, to) {
	return things.filter(thing => thing.end > from && thing.start <= to);
}
