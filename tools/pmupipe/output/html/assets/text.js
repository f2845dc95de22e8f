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

const COUNTS = new Intl.NumberFormat('en-US');

function asCount(count) {
	return COUNTS.format(count);
}

// Fine enough to tell apart moments that are a step apart.
function asMoment(time, step = 1000) {
	const decimals = clamp(Math.ceil(9 - Math.log10(step) - 1e-9), 0, 9);

	return `${(time / 1e9).toFixed(decimals)} s`;
}

function clamp(value, least, most) {
	return Math.min(Math.max(value, least), most);
}

function asExactly(time) {
	return `${asCount(Math.round(time))} ns`;
}

function counted(count, noun) {
	return `${asCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

// From the style sheet, which follows the desktop's theme.
function themed(name) {
	return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

const hues = new Map();

// Each new name is a golden angle from the last, so that those which follow each other differ.
function colourOf(name, light = 'var(--box-light)') {
	if (!hues.has(name))
		hues.set(name, (215 + hues.size * 137.508) % 360);
	return `hsl(${hues.get(name)} 55% ${light})`;
}

function canvasIn(parent, width, height) {
	const canvas = parent.querySelector('canvas') ?? element(parent, 'canvas');
	const context = canvas.getContext('2d');

	canvas.width = width * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	canvas.style.width = `${width}px`;
	context.scale(devicePixelRatio, devicePixelRatio);
	context.font = '11px system-ui, sans-serif';
	return context;
}

function drawLabel(context, text, left, top, width) {
	context.save();
	context.beginPath();
	context.rect(left, top, width - 4, 18);
	context.clip();
	context.fillText(text, left + 4, top + 13);
	context.restore();
}

// Without lines it is hidden.
function showTooltip(lines, { clientX, clientY } = {}) {
	const tooltip = byId('tooltip');

	tooltip.hidden = !lines.length;
	if (tooltip.hidden)
		return;
	tooltip.textContent = lines.join('\n');
	tooltip.style.left = '0';
	tooltip.style.top = `${Math.min(clientY + 16, innerHeight - tooltip.offsetHeight - 4)}px`;
	tooltip.style.left = `${Math.min(clientX + 14, innerWidth - tooltip.offsetWidth - 24)}px`;
}

function matches(name, search) {
	return !search || name.toLowerCase().includes(search.trim().toLowerCase());
}
