// SPDX-License-Identifier: GPL-2.0
// Numbers as text, and text as elements. Nothing from a recording is ever parsed as markup.
/* exported $, element, factList, formatCount, formatTime, formatShare, formatChange, baseName */
'use strict';

const $ = selector => document.querySelector(selector);

function element(tag, properties, ...children) {
	const made = Object.assign(document.createElement(tag), properties);

	made.append(...children);
	return made;
}

// The rows of a <dl>, for those [term, text] that have a text
function factList(facts) {
	return facts.filter(([, text]) => text).map(([term, text]) =>
		element('div', {}, element('dt', {}, term), element('dd', {}, text)));
}

const formatCount = count => count.toLocaleString('en-US');

function formatTime(nanoseconds) {
	const [size, unit] = [[1e9, 's'], [1e6, 'ms'], [1e3, '\u00b5s']]
		.find(([least]) => nanoseconds >= least) || [1, 'ns'];

	return `${formatCount(Number((nanoseconds / size).toFixed(2)))} ${unit}`;
}

const formatShare = share => `${(100 * share).toFixed(2)}%`;

function formatChange(change) {
	const size = formatShare(Math.abs(change));

	return size === formatShare(0) ? size : (change > 0 ? '+' : '\u2212') + size;
}

const baseName = path => path.slice(path.lastIndexOf('/') + 1);
