// SPDX-License-Identifier: GPL-2.0
/* A program with no library. Built with -DMAP or -DDUMP, it runs a copy of spin() as JIT code. */
#include <stdint.h>

extern char __start_jit[], __stop_jit[];

static long call(long nr, long a, long b, long c, long d, long e)
{
	register long r10 asm("r10") = d, r8 asm("r8") = e, r9 asm("r9") = 0;

	asm volatile("syscall" : "+a"(nr) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9) : "rcx", "r11", "memory");
	return nr;
}

__attribute__((section("jit"))) void spin(void)
{
	for (volatile long i = 0; i < 30000000; i++)
		;
}

/* MAP or DUMP is the pid as a string, which a new pid namespace makes known in advance. */
static void (*generate(void))(void)
{
	long size = __stop_jit - __start_jit, at = call(9, 0x70000000, 4096, 7, 0x32, -1);

	for (long i = 0; i < size; i++)
		((char *)at)[i] = __start_jit[i];
#ifdef MAP
	call(1, call(2, (long)"/tmp/perf-" MAP ".map", 01101, 0644, 0, 0), (long)"70000000 100 from_map\n", 22, 0, 0);
#elif defined(DUMP)
	uint32_t pid = call(39, 0, 0, 0, 0, 0), header[10] = { 0x4A695444, 1, 40, 62, 0, pid };
	long now[2], fd = call(2, (long)"jit-" DUMP ".dump", 01102, 0644, 0, 0);

	call(228, 1, (long)now, 0, 0, 0);
	struct { uint32_t kind, size; uint64_t time; uint32_t pid, tid; uint64_t vma, code, length, index; } load = {
		0, sizeof(load) + 10 + size, now[0] * 1000000000 + now[1], pid, pid, at, at, size, 0
	};
	call(1, fd, (long)header, sizeof(header), 0, 0);
	call(1, fd, (long)&load, sizeof(load), 0, 0);
	call(1, fd, (long)"from_dump", 10, 0, 0);
	call(1, fd, at, size, 0, 0);
	call(9, 0, 4096, 5, 2, fd);
#else
	return spin;
#endif
	return (void (*)(void))at;
}

__attribute__((force_align_arg_pointer)) void _start(void)
{
	generate()();
	call(60, 0, 0, 0, 0, 0);
}
