// SPDX-License-Identifier: MIT
// Puts the page together.

// What is shown on either side of a run, in its lengths.
const RUN_MARGIN = 1.5;

function showThreads(tids, cpu = null) {
	address.set('threads', tids.join('_'));
	timeline.reveal([...tids.map(tid => byId(`thread-${tid}`)), byId(`cpu-${cpu}`)]);
}

// The view stays, if the run can be seen well in it.
function goToRun(run) {
	const { from, to, length } = timeline.view;

	if (run.start < from || run.end > to || lengthOf(run) < length / 50)
		timeline.showAround(run, RUN_MARGIN);
	showThreads([run.tid]);
	timeline.select(run);
}

// The tables then say who had the time.
function goToFinding(place) {
	timeline.show(place.from, place.to);
	if (!panel.openRuns(place.span, place)) {
		panel.tab = panel.titles.includes('Threads') ? 'Threads' : panel.tab;
		timeline.select(place);
	}
	showThreads(place.tids, place.cpu);
}

function takeKey(event) {
	const action = {
		...timeline.keys, '/': () => byId('search').select(),
		n: () => panel.runs?.step(1), p: () => panel.runs?.step(-1),
	}[event.key.toLowerCase()];
	const isTaken = event.target === byId('search') ||
			(event.key === 'Enter' && event.target.closest('button, tr, summary'));

	if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey)
		return;
	event.preventDefault();
	action();
}

function listenToSearch() {
	const search = byId('search');

	search.oninput = () => {
		address.set('search', search.value || null);
		panel.tab = panel.tab === RUNS ? panel.titles[0] : panel.tab;
		panel.draw();
		timeline.move(0);
	};
	search.onkeydown = ({ key }) => {
		if (key === 'Enter')
			panel.openSearched();
		if (key === 'Escape') {
			search.value = '';
			search.oninput();
		}
		if (key === 'Enter' || key === 'Escape')
			search.blur();
	};
}

const data = JSON.parse(byId('data').textContent), ranges = new Ranges(data);

showAnswer(data.answer);
showSummary(data.summary, data.cpus.length);
showFindings(data, goToFinding);
showOmissions(data);
const panel = new Panel(data.tables, ranges, goToRun);
const timeline = makeTimeline(data, {
	onSelect: range => panel.select(range), onPick: slice => panel.openRuns(slice.label, slice),
	describeRun: slice => describeRun(ranges, slice),
});

panel.draw();
if (address.get('threads'))
	showThreads(address.get('threads').split('_'));
listenToSearch();
addEventListener('keydown', takeKey);
addEventListener('resize', () => panel.tab === FLAME && panel.draw());
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
	colourChoices();
	timeline.redraw();
	panel.draw();
});
