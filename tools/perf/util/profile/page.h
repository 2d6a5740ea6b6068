/* SPDX-License-Identifier: GPL-2.0 */
/* The files in page/, which are built into perf. */
#ifndef __PERF_PROFILE_PAGE_H
#define __PERF_PROFILE_PAGE_H

#pragma GCC visibility push(hidden)

/* The rest goes where it says @style@, @data@ and @script@, which come in this order. */
extern const char profile_page_markup[];
extern const char profile_page_style[];
extern const char profile_page_script[];

#pragma GCC visibility pop

#endif /* __PERF_PROFILE_PAGE_H */
