// SPDX-License-Identifier: GPL-2.0
// A JIT for x86-64 that writes a jitdump into the working folder. It runs each function once, as soon as it is made.
// usage: jit FUNCTIONS LOOPS-IN-EACH
#include <elf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

struct header {
	uint32_t magic, version, size, machine, unused, pid;
	uint64_t time, flags;
};

struct code_load {
	uint32_t type, size;
	uint64_t time;
	uint32_t pid, tid;
	uint64_t vma, address, code_size, index;
	char name[24];
	unsigned char code[16];
};

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

int main(int argc, char **argv)
{
	struct header header = { 0x4a695444, 1, sizeof(header), EM_X86_64, 0, getpid(), now(), 0 };
	int functions = argc == 3 ? atoi(argv[1]) : 0, loops = argc == 3 ? atoi(argv[2]) : 0;
	unsigned char *code = mmap(NULL, functions * 64L, PROT_READ | PROT_WRITE | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];
	FILE *dump;

	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	dump = code == MAP_FAILED ? NULL : fopen(path, "w+");
	if (!dump || !fwrite(&header, sizeof(header), 1, dump) ||
	    mmap(NULL, sizeof(header), PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		return 1;

	for (int i = 0; i < functions; i++, code += 64) {
		struct code_load load = {
			.size = sizeof(load), .time = now(), .pid = header.pid, .tid = header.pid,
			.vma = (uintptr_t)code, .address = (uintptr_t)code, .code_size = sizeof(load.code), .index = i,
			/* mov $loops, %ecx; 1: dec %ecx; jnz 1b; ret */
			.code = { 0xb9, 0, 0, 0, 0, 0xff, 0xc9, 0x75, 0xfc, 0xc3 },
		};

		snprintf(load.name, sizeof(load.name), "function_%d", i);
		memcpy(load.code + 1, &loops, sizeof(loops));
		memcpy(code, load.code, sizeof(load.code));
		fwrite(&load, sizeof(load), 1, dump);
		((void (*)(void))code)();
	}
	printf("%s\n", realpath(path, NULL));
	return fclose(dump);
}
