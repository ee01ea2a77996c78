/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads and writes the small files under StateSaveLocation. */
#include "slurm/torus/files.h"

#include <berth/conf.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "slurm/compat/release.h"

char *read_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	char *text = NULL;

	if (fd < 0)
		return NULL;
	errno = EFBIG;
	if (!fstat(fd, &status) && status.st_size <= BERTH_CONF_MAX_FILE_BYTES) {
		text = xmalloc(status.st_size + 1);
		if (read(fd, text, status.st_size) < 0)
			xfree(text);
	}

	int failure = errno;

	close(fd);
	errno = failure;
	return text;
}

bool replace_file(const char *path, const char *text)
{
	char *draft = xstrdup_printf("%s.new", path);
	FILE *file = fopen(draft, "we");
	bool written = file && fputs(text, file) >= 0 && !fflush(file) && !fsync(fileno(file));

	written = file && !fclose(file) && written && !rename(draft, path);
	xfree(draft);
	return written;
}
