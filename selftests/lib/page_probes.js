// SPDX-License-Identifier: GPL-2.0-only
// What a user sees on the page: its text and its pixels. Times are in milliseconds.

function shownTimes() {
	return [timeline.view.from / 1e6, timeline.view.to / 1e6];
}

function xOf(time, width) {
	const [from, to] = shownTimes();

	return (time - from) / (to - from) * width;
}

function timeOf(x, width) {
	const [from, to] = shownTimes();

	return from + x / width * (to - from);
}

// Scrolls to it, and gives the page the time to draw.
async function boxOf(target) {
	target.scrollIntoView({ block: 'center' });
	await new Promise(requestAnimationFrame);
	return target.getBoundingClientRect();
}

function plotOf(group, title) {
	return [...byId(group).querySelectorAll('.title')]
		.find(one => one.firstChild.textContent === title).nextSibling;
}

async function spot(group, title, time) {
	const box = await boxOf(plotOf(group, title));

	return [box.left + xOf(time, box.width), box.top + box.height / 2];
}

async function middleOf(selector, text) {
	const box = await boxOf([...document.querySelectorAll(selector)]
		.find(one => one.textContent.includes(text)));

	return [box.left + box.width / 2, box.top + box.height / 2];
}

function markedTimes() {
	const mark = byId('selection').getBoundingClientRect(), axis = byId('axis').getBoundingClientRect();

	return [mark.left, mark.right].map(x => timeOf(x - axis.left, axis.width));
}

// For each x, the [red, green, blue, alpha] of each y.
function pixels(group, title) {
	const canvas = plotOf(group, title).querySelector('canvas'), { width, height } = canvas;
	const { data } = canvas.getContext('2d').getImageData(0, 0, width, height);

	return Array.from({ length: width }, (_, x) => Array.from({ length: height }, (_, y) =>
		data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))));
}

// Darker than any background.
function isInk([red, green, blue, alpha]) {
	return alpha > 100 && red + green + blue < 630;
}

// The share of that time in which there is a line or a box.
function inked(group, title, from, to) {
	const all = pixels(group, title), part = all.slice(xOf(from, all.length), xOf(to, all.length));

	return part.filter(line => line.some(isInk)).length / part.length;
}

function ground(group, title, time) {
	const all = pixels(group, title), colour = all[Math.round(xOf(time, all.length))][36];
	const key = [...document.querySelectorAll('.key')].find(one =>
		getComputedStyle(one).backgroundColor === `rgb(${colour.slice(0, 3).join(', ')})`);

	return key?.nextSibling.textContent.trim() ?? 'plain';
}

// The times at which a track reaches into its lower half.
function dips(group, title) {
	const all = pixels(group, title);

	return all.flatMap((line, x) =>
		line.slice(line.length / 2).some(isInk) ? [timeOf(x + 0.5, all.length)] : []);
}

function groups() {
	return [...document.querySelectorAll('.group')].map(group => group.id);
}

function column(table, title) {
	const [head, ...rows] = byId(table).querySelectorAll('tr');
	const index = [...head.children].findIndex(cell => cell.textContent === title);

	return rows.map(row => row.children[index].textContent);
}

// A list of rows by their columns' titles. A time is its exact value, and a count a number.
function figures(table) {
	const [head, ...rows] = byId(table).querySelectorAll('tr');
	const figureOf = ({ className, title, textContent }) => className === 'text' ? textContent :
		Number((title || textContent).replace(/[, ns%]/g, ''));

	return rows.map(row => Object.fromEntries([...row.children].map((cell, i) =>
		[head.children[i].textContent, figureOf(cell)])));
}

function indents(table) {
	return [...byId(table).querySelectorAll('td:first-child')].map(cell => parseInt(cell.style.paddingLeft));
}

function isInSight(id) {
	const box = byId(id).getBoundingClientRect(), { top, bottom } = byId('scroller').getBoundingClientRect();

	return box.height > 0 && box.top >= top && box.bottom <= bottom + 1;
}

// Once the page has written it.
function settledAddress() {
	return new Promise(resolve => setTimeout(() => resolve(location.href), 200));
}

function lightness(target) {
	return total(getComputedStyle(target).backgroundColor.match(/\d+/g).slice(0, 3).map(Number)) / 765;
}

function colourAt(group, title, time) {
	const all = pixels(group, title);

	return [...all[Math.round(xOf(time, all.length))][16]].slice(0, 3);
}

function frameSpot(name) {
	const { frame, left, width } = panel.flame.boxes.find(box => box.frame.function[0] === name);
	const box = byId('flame').getBoundingClientRect();

	return [box.left + left + width / 2, box.top + 18 * frame.depth + 9];
}
