/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/capture.h"

#include <stdlib.h>

#include "cli/support.h"

/* glibc's manual allows stdout to be set. */
void capture_begin(struct capture *capture)
{
	*capture = (struct capture){ .before = stdout };
	stdout = allocated(open_memstream(&capture->text, &capture->size));
}

char *capture_end(struct capture *capture)
{
	fclose(stdout);
	stdout = capture->before;

	char *text = allocated(capture->text);

	if (capture->size)
		text[capture->size - 1] = '\0';
	return text;
}

enum block_outcome quiet_block(const struct job_trial *trial, const uint64_t *nodes, char **text)
{
	struct job_trial offered = *trial;
	struct capture capture;

	offered.open = (uint64_t *)nodes;
	capture_begin(&capture);

	enum block_outcome outcome = tell_block(&offered);
	char *words = capture_end(&capture);

	if (text)
		*text = words;
	else
		free(words);
	return outcome;
}
