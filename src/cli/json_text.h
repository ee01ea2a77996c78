/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A site's or a user's text as JSON, which keeps some control characters and refuses bad UTF-8. */
#ifndef BERTH_CLI_JSON_TEXT_H
#define BERTH_CLI_JSON_TEXT_H

#include <jansson.h>

/* The text made printable, or JSON's null for NULL. */
json_t *json_text(const char *text);

#endif
