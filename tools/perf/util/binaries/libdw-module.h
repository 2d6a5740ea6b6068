/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Give libdw a file without giving it a descriptor.
 *
 * dwfl_report_elf() keeps the descriptor for as long as the session lasts, though it
 * has the file mapped. A recording can have more binaries than perf may have open files.
 *
 *	mod = libdw_module__report(dwfl, name, fd, bias);
 *	libdw_module__close(mod, fd);
 *
 * The session's find_elf callback has to be libdw_module__find_elf().
 */
#ifndef __PERF_BINARIES_LIBDW_MODULE_H
#define __PERF_BINARIES_LIBDW_MODULE_H

#include <elfutils/libdwfl.h>

int libdw_module__find_elf(struct Dwfl_Module *mod, void **userdata, const char *name,
			   Dwarf_Addr base, char **file_name, struct Elf **elf);

/*
 * Add the file @fd to @dwfl, with @bias added to its addresses. Returns the module, or
 * NULL. It is NULL too if one of this name and these addresses is there, with userdata.
 */
Dwfl_Module *libdw_module__report(Dwfl *dwfl, const char *name, int fd, Dwarf_Addr bias);

/* Close the @fd that was reported as @mod, which may be NULL. */
void libdw_module__close(Dwfl_Module *mod, int fd);

/* Make @elf, which is the file @name, do without its descriptor. */
void libdw__let_go(Elf *elf, const char *name);

#endif /* __PERF_BINARIES_LIBDW_MODULE_H */
