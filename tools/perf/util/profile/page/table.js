// SPDX-License-Identifier: GPL-2.0
// The table of functions.
/* global NEW, BASE, baseName, element, formatChange, formatCount, formatShare, kindColor */
/* exported Table */
'use strict';

const ROWS_AT_A_TIME = 200;

// A column has a title and a class, the value that it sorts by, and a way to fill its cell.
function shareColumn(title, selection, field, side, className = '') {
	const value = sum => selection.share(sum[field], side);

	return {
		title, value, className: `number share ${className}`,
		fill(cell, sum) {
			cell.append(formatShare(value(sum)));
			cell.style.setProperty('--share', formatShare(value(sum)));
		},
	};
}

function changeColumn(title, selection, field) {
	return {
		title, value: sum => Math.abs(selection.change(sum[field])), className: 'number',
		fill(cell, sum) {
			const change = selection.change(sum[field]);

			cell.append(formatChange(change));
			if (Math.abs(change) >= .00005)
				cell.classList.add(change > 0 ? 'more' : 'less');
		},
	};
}

function nameColumn(selection) {
	return {
		title: 'Function', value: sum => sum.fn.name, className: 'name', isText: true,
		fill(cell, { fn, total }) {
			if (!selection.isComparison)
				cell.append(element('i', { style: `background: ${kindColor(fn.kind, fn.name)}` }));
			else if (!total[NEW])
				cell.append(element('em', { className: 'less' }, 'vanished'));
			else if (!total[BASE])
				cell.append(element('em', { className: 'more' }, 'new'));
			cell.append(cell.title = fn.name);
		},
	};
}

function binaryColumn() {
	const value = ({ fn }) => [...new Set(Array.from(fn.binaries, baseName))].join(', ');

	return {
		title: 'Binary', value, className: 'binary optional', isText: true,
		fill: (cell, sum) => cell.append(cell.title = value(sum)),
	};
}

function columnsOf(selection, side) {
	const numbers = !selection.isComparison ? [
		shareColumn('Self', selection, 'self', side),
		shareColumn('Total', selection, 'total', side),
	] : [
		changeColumn('\u0394 self', selection, 'self'),
		shareColumn('Self', selection, 'self', NEW, 'optional'),
		shareColumn('Base self', selection, 'self', BASE, 'optional'),
		changeColumn('\u0394 total', selection, 'total'),
		shareColumn('Total', selection, 'total', NEW, 'optional'),
		shareColumn('Base total', selection, 'total', BASE, 'optional'),
	];

	return [...numbers, nameColumn(selection), binaryColumn()];
}

class Table {
	// picked() gets the function of a row that is clicked.
	constructor(box, picked) {
		this.box = box;
		this.picked = picked;
		this.more = box.querySelector('#more');
		this.more.addEventListener('click', () => this.draw(this.limit * 4));
		// Only functions whose name it matches are listed.
		this.pattern = null;
	}

	show(selection, side, sums) {
		const title = this.order && this.order.title;

		this.sums = sums;
		this.columns = columnsOf(selection, side);
		const same = this.columns.find(column => column.title === title);

		this.sort(same || this.columns[0], same ? this.isAscending : false);
	}

	sort(column, isAscending) {
		const values = new Map(this.sums.map(sum => [sum, column.value(sum)]));
		const compare = (a, b) => (a > b) - (a < b);

		this.order = column;
		this.isAscending = isAscending;
		this.sums.sort((a, b) => compare(values.get(a), values.get(b)) * (isAscending ? 1 : -1) ||
			b.total[NEW] - a.total[NEW]);
		this.box.querySelector('thead').replaceChildren(
			element('tr', {}, ...this.columns.map(each => this.heading(each))));
		this.draw();
	}

	heading(column) {
		const isOrder = column === this.order;
		const onclick = () => this.sort(column, isOrder ? !this.isAscending : Boolean(column.isText));
		const cell = element('th', { className: column.className }, element('button', { onclick }, column.title));

		if (isOrder)
			cell.setAttribute('aria-sort', this.isAscending ? 'ascending' : 'descending');
		return cell;
	}

	row(sum) {
		return element('tr', { onclick: () => this.picked(sum.fn) }, ...this.columns.map(column => {
			const cell = element('td', { className: column.className });

			column.fill(cell, sum);
			return cell;
		}));
	}

	draw(limit = ROWS_AT_A_TIME) {
		const listed = this.sums.filter(sum => !this.pattern || this.pattern.test(sum.fn.name));
		const body = element('tbody');

		for (const sum of listed.slice(0, limit))
			body.append(this.row(sum));
		this.box.querySelector('tbody').replaceWith(body);
		this.limit = limit;
		this.more.hidden = listed.length <= limit;
		this.more.textContent = `Show more of the ${formatCount(listed.length)} functions`;
	}
}
