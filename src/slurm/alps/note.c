/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "config.h"

#include "slurm/alps/note.h"

#include "src/common/xstring.h"

#include "apbasil/comment.h"
#include "core/printable.h"

#define JOINT "; "

char *with_note(const char *comment, const char *cause)
{
	char *text = xstrdup(comment ? comment : "");
	char *old = strstr(text, WAIT_LABEL);

	if (old) {
		size_t before = old - text, joint = strlen(JOINT);
		bool is_joined = before >= joint && !strncmp(old - joint, JOINT, joint);

		text[is_joined ? before - joint : before] = '\0';
	}
	if (cause) {
		size_t kept = strlen(text);

		xstrfmtcat(text, "%s" WAIT_LABEL "%s", kept ? JOINT : "", cause);
		berth_make_printable(text + kept);
	}
	return text;
}
