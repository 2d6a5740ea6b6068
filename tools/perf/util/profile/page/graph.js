// SPDX-License-Identifier: GPL-2.0
// The flame graph, with its root at the top. The canvas is only as large as what is in view.
/* global NEW, changeColor, isDark, kindColor, matchColor */
/* exported Graph */
'use strict';

const ROW_HEIGHT = 19;
const LEAST_WIDTH = .4;

class Graph {
	// The listener gets zoomed(), and hovered(node or null, event).
	constructor(box, listener) {
		this.box = box;
		this.canvas = box.querySelector('canvas');
		this.listener = listener;
		this.side = NEW;
		// For each function, whether the search has found it; null without a search
		this.isMatch = null;
		this.hovered = null;

		box.addEventListener('scroll', () => this.draw());
		this.canvas.addEventListener('mousemove', event => this.hover(this.nodeAt(event), event));
		this.canvas.addEventListener('mouseleave', () => this.hover(null));
		this.canvas.addEventListener('click', event => {
			const node = this.nodeAt(event);

			if (node) {
				this.zoom(node);
				this.hover(node, event);
			}
		});
		new ResizeObserver(() => this.tree && this.zoom(this.focus)).observe(box);
	}

	// Show another tree, and stay zoomed as far as it has the same path.
	show(tree, side) {
		const keepsZoom = this.tree && this.tree.calleesFirst === tree.calleesFirst;
		let focus = keepsZoom ? tree.follow(this.focus) : tree.root;

		while (focus.parent && !focus.total[side])
			focus = focus.parent;
		this.tree = tree;
		this.side = side;

		// The whole graph sets the height and the scale of changes, so no zoom shifts them.
		this.layOut(tree.root);
		this.box.style.setProperty('--height', `${this.levels.length * ROW_HEIGHT}px`);
		this.largestChange = this.levels.flat().reduce(
			(most, { node }) => Math.max(most, Math.abs(tree.selection.change(node.total))), .01);
		this.zoom(focus);
	}

	zoom(node) {
		const top = node.depth * ROW_HEIGHT, hasMoved = node !== this.focus;

		this.focus = node;
		this.layOut(node);
		this.canvas.parentNode.style.height = `${this.levels.length * ROW_HEIGHT}px`;
		// Keep the frame in view, with room for what it calls.
		if (hasMoved && (top < this.box.scrollTop || top > this.box.scrollTop + this.box.clientHeight * .6))
			this.box.scrollTop = top - 3 * ROW_HEIGHT;
		this.hover(null);
		this.draw();
		this.listener.zoomed();
	}

	// Fill this.levels with the boxes of each depth. The callers of focus have the full width.
	layOut(focus) {
		const width = this.box.clientWidth, scale = width / focus.total[this.side];

		this.levels = [];
		for (let node = focus; node; node = node.parent)
			this.levels[node.depth] = [{ node, x: 0, width }];

		for (let level = this.levels[focus.depth]; ;) {
			const next = [];

			for (const parent of level) {
				let x = parent.x;

				for (const node of this.tree.children(parent.node)) {
					const own = node.total[this.side] * scale;

					if (own >= LEAST_WIDTH)
						next.push({ node, x, width: own });
					x += own;
				}
			}
			if (!next.length)
				return;
			this.levels.push(level = next);
		}
	}

	nodeAt({ offsetX, offsetY }) {
		const level = this.levels[Math.floor((offsetY + this.box.scrollTop) / ROW_HEIGHT)] || [];
		const found = level.find(({ x, width }) => offsetX >= x && offsetX < x + width);

		return found ? found.node : null;
	}

	hover(node, event) {
		if (node !== this.hovered) {
			this.hovered = node;
			this.canvas.style.cursor = node ? 'pointer' : '';
			this.draw();
		}
		this.listener.hovered(node, event);
	}

	name(node) {
		return node.parent ? this.tree.profile.functions[node.fn].name : 'all';
	}

	color(node) {
		const { selection, profile } = this.tree;

		if (this.isMatch && this.isMatch[node.fn])
			return matchColor();
		if (selection.isComparison || !node.parent)
			return changeColor(node.parent ? selection.change(node.total) / this.largestChange : 0);
		return kindColor(profile.frames[node.frame].kind, this.name(node));
	}

	draw() {
		const { canvas, box } = this, ratio = window.devicePixelRatio, top = box.scrollTop;
		const context = canvas.getContext('2d');

		canvas.width = Math.round(box.clientWidth * ratio);
		canvas.height = Math.round(box.clientHeight * ratio);
		canvas.style.width = `${box.clientWidth}px`;
		canvas.style.height = `${box.clientHeight}px`;
		context.scale(ratio, ratio);
		context.font = '12px system-ui, sans-serif';
		context.textBaseline = 'middle';

		for (const level of this.levels.slice(top / ROW_HEIGHT, (top + box.clientHeight) / ROW_HEIGHT + 1)) {
			for (const each of level)
				this.drawBox(context, each, each.node.depth * ROW_HEIGHT - top);
		}
	}

	drawBox(context, { node, x, width }, y) {
		const isFaded = this.isMatch ? !this.isMatch[node.fn] : node.depth < this.focus.depth;
		const inner = width > 3 ? width - 1 : width * .8, ink = isDark() ? '#f4f5f7' : '#15181e';

		context.globalAlpha = isFaded ? .45 : 1;
		context.fillStyle = this.color(node);
		context.fillRect(x, y, inner, ROW_HEIGHT - 1);
		context.globalAlpha = isFaded ? .7 : 1;
		context.fillStyle = context.strokeStyle = ink;
		if (node === this.hovered)
			context.strokeRect(x + .5, y + .5, inner - 1, ROW_HEIGHT - 2);
		if (width >= 30)
			context.fillText(shorten(context, this.name(node), width - 9), x + 4, y + ROW_HEIGHT / 2);
	}
}

function shorten(context, name, room) {
	// No letter is narrower than two pixels, and names can be thousands long.
	const letters = Array.from(name.slice(0, room / 2));
	let text = letters.join(''), width;

	for (let count = letters.length; count && (width = context.measureText(text).width) > room;) {
		count = Math.min(count - 1, Math.floor(count * room / width));
		text = `${letters.slice(0, count).join('')}\u2026`;
	}
	return text;
}
