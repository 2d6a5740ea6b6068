// SPDX-License-Identifier: GPL-2.0
// Generics, iterators that are inlined, and the standard library.
use std::collections::BTreeMap;

#[inline(never)]
fn count(seen: &mut BTreeMap<String, u32>) {
    for word in (0..600_000u32).map(|i| (i.wrapping_mul(2_654_435_761) % 5000).to_string()) {
        *seen.entry(word).or_default() += 1;
    }
}

fn main() {
    let mut seen = BTreeMap::new();

    count(&mut seen);
    assert!(seen.values().max() > Some(&0));
}
