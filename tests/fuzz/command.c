/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "command.h"

#include <sanitizer/allocator_interface.h>
#include <setjmp.h>
#include <stdarg.h>

#include "cli/support.h"

static jmp_buf way_out;
static _Thread_local bool running;
static bool has_spoken;
static const volatile void *blocks[1 << 23];
static size_t block_count;

static void note_block(const volatile void *block, size_t size)
{
	(void)size;
	if (running && block_count < COUNT_OF(blocks))
		blocks[block_count++] = block;
}

static void pass_over_block(const volatile void *block)
{
	(void)block;
}

void run_part(void (*part)(const uint8_t *data, size_t size), const uint8_t *data, size_t size)
{
	static bool hooked;
	int next_file = dup(STDOUT_FILENO);

	close(next_file);
	if (!hooked)
		hooked = __sanitizer_install_malloc_and_free_hooks(note_block, pass_over_block);
	has_spoken = false;
	running = true;
	if (!setjmp(way_out))
		part(data, size);
	running = false;
	close(next_file); /* an exit may leave one open */
	while (block_count)
		if (__sanitizer_get_ownership(blocks[--block_count]))
			free((void *)blocks[block_count]);
}

int fuzz_access(const char *path, int mode)
{
	if (strncmp(path, scratch_folder(), strlen(scratch_folder())) == 0 && !strstr(path, ".."))
		return access(path, mode);
	errno = ENOENT;
	return -1;
}

void fuzz_exit(int status)
{
	assert(status && has_spoken);
	longjmp(way_out, 1);
}

PRINTF_LIKE(1, 0) static void speak(const char *format, va_list arguments)
{
	char *message = format_arguments(format, arguments);

	assert(*message && is_printable(message));
	free(message);
	has_spoken = true;
}

void fuzz_warnx(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	speak(format, arguments);
	va_end(arguments);
}

void fuzz_errx(int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	speak(format, arguments);
	va_end(arguments);
	fuzz_exit(status);
}

/* It reports a failure of the system, which no input should cause. */
void fuzz_err(int status, const char *format, ...)
{
	(void)status, (void)format;
	abort();
}
