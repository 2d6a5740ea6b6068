/* SPDX-License-Identifier: GPL-2.0 */
/* The part of 'perf data pack --names-only' that cuts the collected files down. */
#ifndef __PERF_DATA_CMD_PACK_NAMES_H
#define __PERF_DATA_CMD_PACK_NAMES_H

struct data_needs;

/*
 * Cut each ELF file below @folder down to its symbol tables. A file is replaced and
 * never changed, since it may be a hard link. Returns 0, or a negative errno after a message.
 */
int data_pack__cut_binaries(const char *folder);

/* Do the same to the file @kallsyms, keeping the symbols of the kernel addresses in @needs. */
int data_pack__cut_kallsyms(const char *kallsyms, const struct data_needs *needs);

#endif /* __PERF_DATA_CMD_PACK_NAMES_H */
