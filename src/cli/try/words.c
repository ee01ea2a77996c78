/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/words.h"

#include <math.h>

struct short_text duration_text(double seconds)
{
	static const struct {
		double from, seconds;
		const char *name;
	} units[] = { { 0, 0.001, "ms" },
		      { 1, 1, "s" },
		      { 120, 60, "min" },
		      { 7200, 3600, "h" },
		      { 3 * 86400, 86400, "days" } };
	struct short_text result = { "0 s" };

	for (size_t i = 0; i < COUNT_OF(units) && seconds > 0 && seconds >= units[i].from; i++) {
		double amount = seconds / units[i].seconds;

		snprintf(result.text, sizeof(result.text), "%.*f %s", amount < 100, amount,
			 units[i].name);
	}
	return result;
}

struct short_text figure_text(enum figure figure, double value)
{
	enum unit unit = figure_kinds[figure].unit;
	struct short_text result = { "-" };

	if (isnan(value))
		return result;
	if (unit == SHARE)
		snprintf(result.text, sizeof(result.text), "%.1f%%", 100 * value);
	else if (unit == COUNT)
		snprintf(result.text, sizeof(result.text), "%.0f", value);
	else
		result = duration_text(value);
	return result;
}

const char *verdict_text(enum verdict verdict)
{
	if (verdict == WITHIN_NOISE)
		return "";
	return verdict == BETTER ? "better" : "worse";
}
