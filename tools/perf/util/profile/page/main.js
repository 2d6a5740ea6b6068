// SPDX-License-Identifier: GPL-2.0
// The page: its heading, its controls and keys, and what they do to the graph and the table.
/* global $, BASE, Filters, Graph, KINDS, NEW, Profile, SampleSelection, Table, Tree, changeColor,
   element, factList, formatChange, formatCount, formatShare, formatTime, isDark, kindColor */
'use strict';

const profile = new Profile(JSON.parse($('#data').textContent));
const view = {
	calleesFirst: false,
	side: NEW,
	byThread: !profile.hasBase && new Set(profile.threads.map(thread => thread.name)).size > 1,
	hasTable: true,
};
const filters = new Filters(profile, select);
const table = new Table($('#functions'), searchFunction);
const graph = new Graph($('#graph'), {
	zoomed() {
		$('#reset').disabled = !graph.focus.parent;
	},
	hovered: showTooltip,
});
let selection, sums;

const currentEvent = () => profile.events[$('#event').value];
// Only one side may have samples of an event, or in a process.
const shownSide = () => selection.isComparison ? view.side : selection.totals[BASE] ? BASE : NEW;
const inputsOf = side => profile.inputs.filter(input => input.side === side);

function listOf(texts) {
	const distinct = [...new Set(texts)].filter(Boolean);

	return distinct.length > 3 ? `${distinct[0]} and ${formatCount(distinct.length - 1)} more` : distinct.join(', ');
}

function showHeading() {
	const sides = profile.hasBase ? [NEW, BASE] : [NEW];
	const ofSides = describe => [...new Set(sides.map(describe))].filter(Boolean).join(' vs. ');
	const duration = side => inputsOf(side).reduce((sum, input) => sum + input.duration, 0);
	const unnamed = side => sums.reduce(
		(share, { fn, self }) => share + (fn.kind === 'unnamed' ? selection.share(self, side) : 0), 0);

	document.title = $('h1').textContent = ofSides(side => listOf(inputsOf(side).map(input => input.name)));
	$('#command').title = $('#command').textContent = listOf(inputsOf(NEW).map(input => input.command));
	$('#facts').replaceChildren(...factList([
		['Host', ofSides(side => listOf(inputsOf(side).map(input => input.host)))],
		['Event', currentEvent().name],
		['Duration', ofSides(side => duration(side) && formatTime(duration(side)))],
		['Samples', ofSides(side => formatCount(selection.samples[side]))],
		['No name', ofSides(side => formatShare(unnamed(side)))],
	]));
}

function showLegend() {
	const entry = (color, label) => element('li', {}, element('i', { style: `background: ${color}` }), label);
	const entries = selection.isComparison ? [
		entry(changeColor(-1), `Smaller share than in the base, to ${formatChange(-graph.largestChange)}`),
		entry(changeColor(0), 'Same'),
		entry(changeColor(1), `Larger, to ${formatChange(graph.largestChange)}`),
	] : Object.keys(KINDS).filter(kind => kind !== 'thread' || view.byThread)
		.map(kind => entry(kindColor(kind), KINDS[kind].label));

	if (profile.hasBase && !selection.isComparison) {
		entries.push(element('li', {},
			shownSide() === BASE ? 'Only the base has such samples' : 'The base has no such samples'));
	}
	$('#legend').replaceChildren(...entries);
}

function describeNode(node) {
	const { self, frame } = node.parent ? graph.tree.inspect(node) : { frame: {} };
	const format = currentEvent().isTime ? formatTime : formatCount, side = shownSide();
	const amount = (weights, of) => weights &&
		`${formatShare(selection.share(weights, of))} (${format(weights[of])})`;
	const weights = !selection.isComparison ? [['Total', amount(node.total, side)], ['Self', amount(self, side)]] : [
		['Change', formatChange(selection.change(node.total))],
		['Total', amount(node.total, NEW)], ['Base total', amount(node.total, BASE)],
		['Self', amount(self, NEW)], ['Base self', amount(self, BASE)],
	];

	return [element('b', {}, graph.name(node)), element('dl', {}, ...factList([
		...weights,
		['Of the zoom', graph.focus.parent && node.depth > graph.focus.depth &&
			formatShare(node.total[side] / graph.focus.total[side])],
		['Kind', frame.kind && KINDS[frame.kind].label],
		['Binary', frame.binary],
		['Source', frame.source],
	]))];
}

function showTooltip(node, event) {
	const tooltip = $('#tooltip'), { clientWidth, clientHeight } = document.documentElement;

	if (node && node !== tooltip.node)
		tooltip.replaceChildren(...describeNode(node));
	tooltip.node = node;
	tooltip.hidden = !node;
	if (!node)
		return;

	const below = event.clientY + 18, fitsBelow = below + tooltip.offsetHeight < clientHeight;

	tooltip.style.left = `${Math.max(8, Math.min(event.clientX + 12, clientWidth - tooltip.offsetWidth - 8))}px`;
	tooltip.style.top = `${fitsBelow ? below : Math.max(0, event.clientY - tooltip.offsetHeight - 10)}px`;
}

function describeMatches() {
	const weights = selection.sumMatches(graph.isMatch);

	if (!selection.isComparison)
		return `Matched ${formatShare(selection.share(weights, shownSide()))}`;
	return `Matched ${formatShare(selection.share(weights, NEW))}, ` +
		`and ${formatShare(selection.share(weights, BASE))} of the base`;
}

// Case matters only if the pattern has a capital.
function search() {
	const text = $('#search').value;
	let pattern = null;

	try {
		pattern = text ? new RegExp(text, /\p{Lu}/u.test(text) ? '' : 'i') : null;
	} catch (error) {
		$('#matched').value = 'Not a regular expression';
	}
	$('#search').setAttribute('aria-invalid', Boolean(text && !pattern));
	graph.isMatch = pattern && Uint8Array.from(profile.functions, fn => pattern.test(fn.name));
	if (pattern || !text)
		$('#matched').value = pattern ? describeMatches() : '';
	table.pattern = pattern;
	table.draw();
	graph.draw();
}

function searchFor(text) {
	$('#search').value = text;
	search();
}

// A second click on a row takes the search back.
function searchFunction({ name }) {
	const text = `^${name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`;

	searchFor($('#search').value === text ? '' : text);
}

function showView() {
	const pressed = {
		'callers': !view.calleesFirst, 'callees': view.calleesFirst, 'new': view.side === NEW,
		'base': view.side === BASE, 'by-thread': view.byThread, 'show-table': view.hasTable,
	};

	for (const [id, isPressed] of Object.entries(pressed))
		$(`#${id}`).setAttribute('aria-pressed', isPressed);
	$('#sides').hidden = !selection.isComparison;
	$('#functions').hidden = !view.hasTable;
	$('#graph').classList.toggle('alone', !view.hasTable);
	graph.show(new Tree(selection, view.calleesFirst), shownSide());
	showLegend();
}

function select() {
	const event = Number($('#event').value), threads = filters.apply(event);

	selection = new SampleSelection(profile, event, thread => threads.has(thread), view.byThread);
	sums = selection.sumFunctions();
	showHeading();
	table.show(selection, shownSide(), sums);
	showView();
	if ($('#search').value)
		search();
}

function setDark(wanted) {
	document.documentElement.classList.toggle('dark', wanted);
	$('#theme').textContent = wanted ? 'Light' : 'Dark';
	if (selection) {
		showLegend();
		table.draw(table.limit);
		graph.draw();
	}
}

function changeView(changes, show = showView) {
	Object.assign(view, changes);
	show();
}

const CLICKS = {
	'callers': () => changeView({ calleesFirst: false }),
	'callees': () => changeView({ calleesFirst: true }),
	'new': () => changeView({ side: NEW }),
	'base': () => changeView({ side: BASE }),
	'by-thread': () => changeView({ byThread: !view.byThread }, select),
	'show-table': () => changeView({ hasTable: !view.hasTable }),
	'reset': () => graph.zoom(graph.tree.root),
	'theme': () => setDark(!isDark()),
};

const KEYS = {
	'/': () => {
		$('#search').focus();
		$('#search').select();
	},
	'Escape': () => {
		$('#search').blur();
		if ($('#search').value)
			searchFor('');
		else
			CLICKS.reset();
	},
	'0': CLICKS.reset,
	'Backspace': () => graph.zoom(graph.focus.parent || graph.focus),
	'i': () => changeView({ calleesFirst: !view.calleesFirst }),
	't': CLICKS['show-table'],
	'd': CLICKS.theme,
};

function pressKey(event) {
	const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
	const isTyped = event.target.matches('input, select') && event.key !== 'Escape';
	// The browser's own search can't see into a canvas.
	const isFind = (event.ctrlKey || event.metaKey) && event.key === 'f';
	const action = isFind ? KEYS['/'] : !hasModifier && !isTyped && KEYS[event.key];

	if (action) {
		event.preventDefault();
		action();
	}
}

function start() {
	const prefersDark = matchMedia('(prefers-color-scheme: dark)');

	profile.events.forEach(({ name, hasSamples, isFirst }, value) => {
		if (hasSamples)
			$('#event').append(element('option', { value, selected: isFirst }, name));
	});
	$('#event').hidden = $('#event').length < 2;
	$('#event').addEventListener('change', select);
	$('#search').addEventListener('input', search);
	for (const [id, action] of Object.entries(CLICKS))
		$(`#${id}`).addEventListener('click', action);
	document.addEventListener('keydown', pressKey);
	prefersDark.addEventListener('change', () => setDark(prefersDark.matches));
	setDark(prefersDark.matches);
	select();
}

start();
