// SPDX-License-Identifier: GPL-2.0
// The colours of frames. Changes are orange and blue, which the colour-blind can tell apart.
/* exported KINDS, isDark, kindColor, changeColor, matchColor */
'use strict';

const KINDS = {
	native: { label: 'Native', hue: 28, spread: 26, saturation: 92 },
	kernel: { label: 'Kernel', hue: 222, spread: 22, saturation: 82 },
	jit: { label: 'JIT', hue: 112, spread: 36, saturation: 52 },
	inlined: { label: 'Inlined', hue: 180, spread: 12, saturation: 52 },
	unnamed: { label: 'No name', hue: 30, spread: 0, saturation: 7 },
	thread: { label: 'Thread', hue: 262, spread: 0, saturation: 28 },
};

const isDark = () => document.documentElement.classList.contains('dark');

// A function keeps its shade, and neighbours mostly differ.
function kindColor(kind, name = '') {
	const { hue, spread, saturation } = KINDS[kind];
	let hash = 0;

	for (let i = 0; i < name.length; i++)
		hash = Math.imul(hash ^ name.charCodeAt(i), 0x9e3779b1);
	const shade = hash / 2 ** 32;

	return isDark() ? `hsl(${hue + spread * shade} ${saturation * .8}% ${37 + 3 * shade}%)`
		: `hsl(${hue + spread * shade} ${saturation}% ${73 + 3 * shade}%)`;
}

// amount goes from -1 to 1. Small changes are drawn stronger than they are, so that they show.
function changeColor(amount) {
	const [none, less, more] = isDark() ? [[54, 58, 67], [24, 108, 204], [186, 92, 8]]
		: [[228, 230, 234], [84, 160, 240], [250, 146, 48]];
	const strength = Math.min(1, Math.abs(amount)) ** .7, full = amount < 0 ? less : more;

	return `rgb(${none.map((level, i) => Math.round(level + (full[i] - level) * strength)).join(' ')})`;
}

const matchColor = () => isDark() ? '#a626b8' : '#ee8cf5';
