// SPDX-License-Identifier: GPL-2.0
// Calls into each of many libraries. Built with -DLIBRARY, this is such a library.
// usage: libraries COUNT, in the folder of lib1.so, lib2.so and so on
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef LIBRARY
static volatile long sink;

/* It goes by the clock, so that each library has a sample on a machine of any speed. */
void spin(void)
{
	clock_t end = clock() + CLOCKS_PER_SEC / 1500;

	while (clock() < end) {
		for (int i = 0; i < 20000; i++)
			sink += i;
	}
}
#else
int main(int argc, char **argv)
{
	for (int i = 1; argc > 1 && i <= atoi(argv[1]); i++) {
		char name[32];
		void *library;

		snprintf(name, sizeof(name), "./lib%d.so", i);
		library = dlopen(name, RTLD_NOW);
		if (!library)
			return 1;
		((void (*)(void))dlsym(library, "spin"))();
	}
	return 0;
}
#endif
