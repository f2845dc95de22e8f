// SPDX-License-Identifier: MIT
// Adds up what bins.c wrote, over any range of time.

class Bins {
	constructor({ bytes, values: nrValues }) {
		const input = new Unpacker(bytes);
		let key = 0, start = 0, reach = -Infinity;

		this.all = [];
		while (!input.done) {
			key += input.leb128();
			const zigzag = input.leb128();

			start += zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
			const bin = {
				key, start, end: start + input.leb128(), count: input.leb128(),
				tid: input.leb128(), values: new Array(nrValues),
			};

			for (let i = 0; i < nrValues; i++)
				bin.values[i] = input.leb128();
			this.all.push(bin);
		}
		this.all.sort((a, b) => a.start - b.start);
		this.reaches = this.all.map(bin => reach = Math.max(reach, bin.end));
		this.nrValues = nrValues;
	}

	// Calls visit with each bin that has a part in the range, and the share of it that is.
	within({ start, end }, visit) {
		let low = 0, high = this.all.length;

		while (low < high) {
			const middle = (low + high) >> 1;

			[low, high] = this.reaches[middle] < start ? [middle + 1, high] : [low, middle];
		}
		for (let bin; (bin = this.all[low]) && bin.start <= end; low++) {
			const overlap = Math.min(bin.end, end) - Math.max(bin.start, start);

			if (bin.start === bin.end ? overlap === 0 : overlap > 0)
				visit(bin, bin.start === bin.end ? 1 : overlap / (bin.end - bin.start));
		}
	}

	// A map from keys to their sums. With a tid, those of other threads are left out.
	sums(range, tid = 0) {
		const sums = new Map();

		this.within(range, (bin, share) => {
			if (tid && bin.tid && bin.tid !== tid)
				return;
			if (!sums.has(bin.key))
				sums.set(bin.key, new Sum(this.nrValues));
			sums.get(bin.key).addBin(bin, share, !!tid);
		});
		return sums;
	}
}

class Sum {
	constructor(nrValues) {
		this.count = 0;
		this.values = new Array(nrValues).fill(0);
		// A run or a slice crosses an edge, so its time is exact and its counts are not.
		this.isCut = false;
		// The same of a bin that has several, so nothing is exact.
		this.isThinned = false;
	}

	addBin({ count, values, tid }, share, isOfThread) {
		this.count += count === 1 ? 1 : count * share;
		for (let i = 0; i < values.length; i++)
			this.values[i] += values[i] * share;
		this.isCut ||= share < 1;
		this.isThinned ||= count > 1 && (share < 1 || (isOfThread && !tid));
	}

	// Values from the first on, and with all of them the count.
	add(other, first = 0) {
		this.count += first ? 0 : other.count;
		for (let i = first; i < this.values.length; i++)
			this.values[i] += other.values[i];
		this.isCut ||= other.isCut;
		this.isThinned ||= other.isThinned;
		return this;
	}
}
