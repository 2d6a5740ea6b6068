// SPDX-License-Identifier: GPL-2.0
// The profile that write-html.c has put into the page, and sums over a selection of it.
/* exported NEW, BASE, Profile, SampleSelection */
'use strict';

// The sides of a comparison. Without --base, all is on the first.
const NEW = 0, BASE = 1;

class Profile {
	constructor(data) {
		this.inputs = data.inputs;
		this.events = data.events;
		this.counts = data.counts;
		this.hasBase = data.inputs.some(input => input.side === BASE);
		this.functions = [];
		this.functionIds = new Map();
		this.frames = [];

		const text = data.strings;

		for (const [name, file, line, binary, code, isNamed, isInlined] of data.frames) {
			this.addFrame(text[name], ['native', 'kernel', 'jit'][code], {
				source: file ? `${text[file]}:${line}` : '',
				binary: text[binary], isNamed, isInlined,
			});
		}
		// A thread's name can stand in a stack, as its outermost frame.
		this.threads = data.threads.map(([input, pid, tid, name, process]) => ({
			side: data.inputs[input].side, host: data.inputs[input].host, pid, tid,
			name: text[name], process: text[process],
			frame: this.addFrame(text[name], 'thread', { isNamed: true }),
		}));
		this.functionOf = Int32Array.from(this.frames, frame => frame.fn);
		this.unpackStacks(data.stacks);
	}

	// Functions go by name, so that those of two builds, or of two machines, are the same.
	addFrame(name, code, frame) {
		const key = `${code === 'jit' ? 'native' : code} ${name}`;
		const kind = !frame.isNamed ? 'unnamed' : frame.isInlined ? 'inlined' : code;

		if (!this.functionIds.has(key)) {
			this.functionIds.set(key, this.functions.length);
			this.functions.push({ name, kind, binaries: new Set() });
		}
		const fn = this.functionIds.get(key);

		if (frame.binary)
			this.functions[fn].binaries.add(frame.binary);
		if (!frame.isInlined)
			this.functions[fn].kind = kind;
		return this.frames.push({ ...frame, fn, kind }) - 1;
	}

	// Stack s becomes the depths[s] frames from stackFrames[starts[s]] on, outermost first.
	unpackStacks(packed) {
		let size = 0, count = 0;

		for (let at = 0; at < packed.length; at += 3 + packed[at + 2], count++)
			size += packed[at + 1] + packed[at + 2];
		this.stackFrames = new Int32Array(size);
		this.starts = new Int32Array(count);
		this.depths = new Int32Array(count);

		for (let at = 0, previous = 0, end = 0; at < packed.length;) {
			const id = packed[at++], shared = packed[at++], own = packed[at++];

			this.stackFrames.copyWithin(end, previous, previous + shared);
			this.starts[id] = previous = end;
			this.depths[id] = shared + own;
			end += shared;
			for (let i = 0; i < own; i++)
				this.stackFrames[end++] = packed[at++];
		}
	}

	forEachCount(visit) {
		const counts = this.counts;

		for (let at = 0; at < counts.length; at += 5)
			visit(counts[at], counts[at + 1], counts[at + 2], counts[at + 3], counts[at + 4]);
	}
}

// The samples of one event in some threads. A row is a stack, or with byThread a stack
// under one thread name.
class SampleSelection {
	constructor(profile, event, takesThread, byThread) {
		const isTaken = profile.threads.map(takesThread), rows = new Map();

		this.profile = profile;
		this.stacks = [];
		this.threadFrames = byThread ? [] : null;
		this.weights = [[], []];
		this.totals = [0, 0];
		this.samples = [0, 0];

		profile.forEachCount((stack, thread, ofEvent, weight, samples) => {
			if (ofEvent !== event || !isTaken[thread])
				return;
			const { side, frame } = profile.threads[thread];
			const key = stack + (byThread ? profile.functionOf[frame] * profile.starts.length : 0);
			let row = rows.get(key);

			if (row === undefined) {
				rows.set(key, row = this.stacks.push(stack) - 1);
				this.weights.forEach(weights => weights.push(0));
				if (byThread)
					this.threadFrames.push(frame);
			}
			this.weights[side][row] += weight;
			this.totals[side] += weight;
			this.samples[side] += samples;
		});
		this.isComparison = this.totals[NEW] > 0 && this.totals[BASE] > 0;
	}

	share(weights, side) {
		return weights[side] / this.totals[side] || 0;
	}

	change(weights) {
		return this.share(weights, NEW) - this.share(weights, BASE);
	}

	// The self and total weights of each function that is in a selected stack
	sumFunctions() {
		const { functions, functionOf, stackFrames, starts, depths } = this.profile;
		const sums = functions.map(fn => ({ fn, self: [0, 0], total: [0, 0] }));
		// A function that calls itself counts once in a stack.
		const lastRow = new Int32Array(functions.length).fill(-1);

		this.stacks.forEach((stack, row) => {
			const end = starts[stack] + depths[stack];
			const inNew = this.weights[NEW][row], inBase = this.weights[BASE][row];
			const add = weights => {
				weights[NEW] += inNew;
				weights[BASE] += inBase;
			};

			add(sums[functionOf[stackFrames[end - 1]]].self);
			for (let at = starts[stack]; at < end; at++) {
				const fn = functionOf[stackFrames[at]];

				if (lastRow[fn] !== row)
					add(sums[fn].total);
				lastRow[fn] = row;
			}
		});
		return sums.filter((sum, fn) => lastRow[fn] >= 0);
	}

	// The weights of the stacks that have a function for which isMatch is set
	sumMatches(isMatch) {
		const { functionOf, stackFrames, starts, depths } = this.profile;
		const sum = [0, 0];

		this.stacks.forEach((stack, row) => {
			let found = this.threadFrames && isMatch[functionOf[this.threadFrames[row]]];

			for (let at = starts[stack]; !found && at < starts[stack] + depths[stack]; at++)
				found = isMatch[functionOf[stackFrames[at]]];
			if (found) {
				sum[NEW] += this.weights[NEW][row];
				sum[BASE] += this.weights[BASE][row];
			}
		});
		return sum;
	}
}
