// SPDX-License-Identifier: GPL-2.0
// The choosers of host, process and thread. Each offers what those before it have left.
/* global $, element */
/* exported Filters */
'use strict';

const FILTERS = [
	{ id: 'host', all: 'All hosts', name: thread => thread.host || 'unknown' },
	{ id: 'process', all: 'All processes', name: thread => thread.process, number: thread => thread.pid },
	{ id: 'thread', all: 'All threads', name: thread => thread.name, number: thread => thread.tid },
];

class Filters {
	constructor(profile, changed) {
		this.profile = profile;
		for (const { id } of FILTERS)
			$(`#${id}`).addEventListener('change', changed);
	}

	// The choices that take a thread. Numbers mean nothing to the other side of a comparison.
	choices({ name, number }, thread) {
		const byName = ` ${name(thread)}`;

		return number && !this.profile.hasBase ? [byName, `#${name(thread)} (${number(thread)})`] : [byName];
	}

	// List the choices, heaviest first, and keep what is chosen if it is still there.
	offer(filter, threads, weights) {
		const select = $(`#${filter.id}`), chosen = select.value, names = new Map();
		const heaviestFirst = map => [...map].sort((a, b) => b[1].weight - a[1].weight);

		for (const thread of threads) {
			let level = names;

			for (const choice of this.choices(filter, thread)) {
				if (!level.has(choice))
					level.set(choice, { weight: 0, members: new Map() });
				level.get(choice).weight += weights.get(thread);
				level = level.get(choice).members;
			}
		}

		select.replaceChildren(element('option', { value: '' }, filter.all));
		for (const [name, { members }] of heaviestFirst(names)) {
			const label = members.size ? `${name} (all ${members.size})` : name;

			if (members.size !== 1)
				select.append(element('option', { value: name }, label));
			for (const [value] of heaviestFirst(members))
				select.append(element('option', { value }, value.slice(1)));
		}
		select.value = chosen;
		select.selectedIndex = Math.max(0, select.selectedIndex);
		select.hidden = select.length <= 2 && !select.value;
		return select.value;
	}

	// Return the set of the event's threads that are chosen.
	apply(event) {
		const weights = new Map(), sums = new Map();

		this.profile.forEachCount((stack, thread, ofEvent, weight) => {
			if (ofEvent === event)
				sums.set(thread, (sums.get(thread) || 0) + weight);
		});
		sums.forEach((weight, thread) => weights.set(this.profile.threads[thread], weight));

		let threads = [...weights.keys()];

		for (const filter of FILTERS) {
			const chosen = this.offer(filter, threads, weights);
			const isChosen = thread => !chosen || this.choices(filter, thread).includes(chosen);
			// A host that only one side has is compared with all of the other.
			const sides = new Set(threads.filter(isChosen).map(thread => thread.side));

			threads = threads.filter(thread => isChosen(thread) || (filter.id === 'host' && !sides.has(thread.side)));
		}
		return new Set(threads);
	}
}
