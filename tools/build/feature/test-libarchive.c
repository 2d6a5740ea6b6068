// SPDX-License-Identifier: GPL-2.0
#include <archive.h>

int main(void)
{
	struct archive *archive = archive_read_new();

	archive_read_support_filter_xz(archive);
	return archive_read_free(archive);
}
