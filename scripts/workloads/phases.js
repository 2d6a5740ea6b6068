// SPDX-License-Identifier: GPL-2.0
// Functions that die, so that V8 puts later ones at their addresses. While phaseN runs, the process has that name.
// usage: node --expose-gc phases.js PHASES
'use strict';

for (let phase = 0; phase < Number(process.argv[2]); phase++) {
	const functions = Array.from({ length: 20 }, (_, i) => new Function(`return function phase${phase}(n) {
		let sum = ${i};
		for (let k = 0; k < n; k++)
			sum = (sum * 31 + k) | 0;
		return sum;
	}`)());

	process.title = `phase${phase}`;
	for (const run of functions)
		for (let i = 0; i < 100; i++)
			run(10000);
	process.title = 'node';
	functions.length = 0;
	for (let i = 0; i < 3; i++)
		gc();
}
