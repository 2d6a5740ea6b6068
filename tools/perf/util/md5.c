// SPDX-License-Identifier: GPL-2.0
#include "md5.h"

#include <math.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#define BLOCK_SIZE	64
#define NR_STEPS	64

static void add_block(u32 state[4], const u32 sines[NR_STEPS], const u8 *block)
{
	static const u8 turns[4][4] = {
		{ 7, 12, 17, 22 }, { 5, 9, 14, 20 }, { 4, 11, 16, 23 }, { 6, 10, 15, 21 },
	};
	u32 a = state[0], b = state[1], c = state[2], d = state[3];

	for (int i = 0; i < NR_STEPS; i++) {
		const u32 mixes[] = {
			(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d),
		};
		const int words[] = { i, 5 * i + 1, 3 * i + 5, 7 * i };
		u32 sum = a + mixes[i / 16] + sines[i] +
			  get_unaligned_le32(block + words[i / 16] % 16 * sizeof(u32));

		a = d;
		d = c;
		c = b;
		b += rol32(sum, turns[i / 16][i % 4]);
	}
	state[0] += a;
	state[1] += b;
	state[2] += c;
	state[3] += d;
}

void md5(const void *bytes, size_t size, u8 digest[MD5_SIZE])
{
	u32 state[] = { 0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476 }, sines[NR_STEPS];
	size_t rest = size % BLOCK_SIZE;
	size_t tail_size = rest < BLOCK_SIZE - sizeof(u64) ? BLOCK_SIZE : 2 * BLOCK_SIZE;
	u8 tail[2 * BLOCK_SIZE] = {};

	for (int i = 0; i < NR_STEPS; i++)
		sines[i] = ldexp(fabs(sin(i + 1)), 32);

	memcpy(tail, bytes + size - rest, rest);
	tail[rest] = 0x80;
	put_unaligned_le64((u64)size * 8, tail + tail_size - sizeof(u64));

	for (size_t at = 0; at < size - rest; at += BLOCK_SIZE)
		add_block(state, sines, bytes + at);
	for (size_t at = 0; at < tail_size; at += BLOCK_SIZE)
		add_block(state, sines, tail + at);
	for (int i = 0; i < 4; i++)
		put_unaligned_le32(state[i], digest + i * sizeof(u32));
}
