/* SPDX-License-Identifier: GPL-2.0 */
/* MD5 (RFC 1321), which is the checksum that DWARF has for a source file. */
#ifndef __PERF_MD5_H
#define __PERF_MD5_H

#include <stddef.h>
#include <linux/types.h>

#define MD5_SIZE 16

void md5(const void *bytes, size_t size, u8 digest[MD5_SIZE]);

#endif /* __PERF_MD5_H */
