// SPDX-License-Identifier: GPL-2.0
// The call tree of a selection. A node is a range of rows, and gets its children only once
// it is wide enough to be drawn. So the many stacks that are too thin to see cost little.
/* global NEW, BASE */
/* exported Tree */
'use strict';

class Tree {
	constructor(selection, calleesFirst) {
		this.selection = selection;
		this.profile = selection.profile;
		this.calleesFirst = calleesFirst;
		this.rows = Int32Array.from(selection.stacks.keys());
		this.sorted = new Int32Array(this.rows.length);
		// While a node is split: its child for each function, and for each row
		this.childOfFunction = new Int32Array(this.profile.functions.length).fill(-1);
		this.childOfRow = new Int32Array(this.rows.length);
		this.root = { parent: null, depth: 0, from: 0, to: this.rows.length, total: selection.totals };
	}

	length(row) {
		return this.profile.depths[this.selection.stacks[row]] + (this.selection.threadFrames ? 1 : 0);
	}

	// The frame that a row has at a depth of the tree, or -1 if it ends before that
	frameAt(row, depth) {
		const { stacks, threadFrames } = this.selection, length = this.length(row);
		const index = (this.calleesFirst ? length - depth : depth - 1) - (threadFrames ? 1 : 0);

		if (depth > length)
			return -1;
		return index < 0 ? threadFrames[row] : this.profile.stackFrames[this.profile.starts[stacks[row]] + index];
	}

	children(node) {
		if (!node.children)
			node.children = this.split(node);
		return node.children;
	}

	split(node) {
		const { rows, sorted, childOfFunction, childOfRow } = this, { functionOf, functions } = this.profile;
		const [inNew, inBase] = this.selection.weights, depth = node.depth + 1, children = [];

		for (let at = node.from; at < node.to; at++) {
			const row = rows[at], frame = this.frameAt(row, depth);

			childOfRow[row] = -1;
			if (frame < 0)
				continue;
			const fn = functionOf[frame];

			if (childOfFunction[fn] < 0) {
				childOfFunction[fn] = children.length;
				children.push({ parent: node, depth, from: 0, to: 0, total: [0, 0], fn, frame, heaviest: 0 });
			}
			const child = children[childOfRow[row] = childOfFunction[fn]];

			child.to++;
			child.total[NEW] += inNew[row];
			child.total[BASE] += inBase[row];
			if (inNew[row] > child.heaviest) {
				child.heaviest = inNew[row];
				child.frame = frame;
			}
		}

		// Each child's rows come to lie together, and those that end at the node last.
		let end = node.from;

		for (const child of children) {
			child.from = end;
			end += child.to;
			child.to = child.from;
			childOfFunction[child.fn] = -1;
		}
		for (let at = node.from; at < node.to; at++)
			sorted[childOfRow[rows[at]] < 0 ? end++ : children[childOfRow[rows[at]]].to++] = rows[at];
		rows.set(sorted.subarray(node.from, node.to), node.from);
		return children.sort((a, b) => functions[a.fn].name < functions[b.fn].name ? -1 : 1);
	}

	// The self weights of a node, and the frame that has most of its weight
	inspect(node) {
		const { weights } = this.selection, self = [0, 0], sums = new Map();
		let heaviest = node.frame;

		for (const row of this.rows.subarray(node.from, node.to)) {
			const frame = this.frameAt(row, node.depth);

			if (node.depth === (this.calleesFirst ? 1 : this.length(row))) {
				self[NEW] += weights[NEW][row];
				self[BASE] += weights[BASE][row];
			}
			sums.set(frame, (sums.get(frame) || 0) + weights[NEW][row]);
			if (sums.get(frame) > (sums.get(heaviest) || 0))
				heaviest = frame;
		}
		return { self, frame: this.profile.frames[heaviest] };
	}

	// The node of this tree that is most like one of another
	follow(other) {
		const path = [];
		let node = this.root;

		for (; other.parent; other = other.parent)
			path.push(other.fn);
		for (const fn of path.reverse()) {
			const child = this.children(node).find(candidate => candidate.fn === fn);

			if (!child)
				break;
			node = child;
		}
		return node;
	}
}
