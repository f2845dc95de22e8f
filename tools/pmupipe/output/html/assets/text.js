// SPDX-License-Identifier: MIT
// Numbers for people, and names as nothing but text. All times are in nanoseconds.

// The only way in which a name gets into the document.
function element(parent, tag, className = '', text = '') {
	const child = parent.appendChild(document.createElement(tag));

	if (className)
		child.className = className;
	child.textContent = text;
	return child;
}

function byId(id) {
	return document.getElementById(id);
}

function scaled(value, digits, units) {
	let step = 0;

	for (; Math.abs(value) >= 999.5 && step < units.length - 1; step++)
		value /= 1000;
	return Number(value.toPrecision(digits)) + units[step];
}

function asRounded(value) {
	return scaled(value, 3, ['', 'k', 'M', 'G', 'T', 'P']);
}

function asDuration(time) {
	return scaled(time, 4, [' ns', ' µs', ' ms', ' s']);
}

function asCount(count) {
	return count.toLocaleString('en-US');
}

// Fine enough to tell apart moments that are a step apart.
function asMoment(time, step = 1000) {
	const decimals = clamp(Math.ceil(9 - Math.log10(step) - 1e-9), 0, 9);

	return `${(time / 1e9).toFixed(decimals)} s`;
}

function clamp(value, least, most) {
	return Math.min(Math.max(value, least), most);
}
