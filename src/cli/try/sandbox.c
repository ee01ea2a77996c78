/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/sandbox.h"

#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/installation.h"
#include "cli/support.h"
#include "cli/text.h"
#include "cli/try/replay/protocol.h"
#include "cli/try/supervisor.h"
#include "system/program.h"

#define LIBRARY_FOLDER "lib/berth/try"

void pause_briefly(void)
{
	usleep(10000);
}

pid_t spawn(const struct daemon *daemon)
{
	const char *path = getenv("PATH"), *search = getenv("LD_LIBRARY_PATH");
	/* Libraries go by name and folder, because LD_PRELOAD cannot hold a path with a space. */
	char *environment[] = {
		format_text("PATH=%s", path ? path : "/usr/bin:/bin"),
		format_text("LD_LIBRARY_PATH=%s/" LIBRARY_FOLDER "%s%s", install_prefix(),
			    search && *search ? ":" : "", search ? search : ""),
		format_text("LD_PRELOAD=%s", daemon->preloaded),
		format_text("SLURM_CONF=%s/slurm.conf", daemon->folder),
		format_text(REPLAY_FOLDER "=%s", daemon->folder),
		NULL,
	};
	char *log = format_text("%s/" LOG_FILE, daemon->folder);
	FILE *output = create_file(log);
	struct program program = {
		.arguments = daemon->arguments,
		.environment = environment,
		.fds = { NULL_FD, fileno(output), fileno(output), INHERITED_FD },
		.dies_with_caller = true,
	};
	pid_t child;

	if ((errno = start_program(&program, &child)))
		err(EXIT_FAILURE, "cannot fork");
	finish_file(output, log);
	free(log);
	for (char **variable = environment; *variable; variable++)
		free(*variable);
	return child;
}

bool has_ended(pid_t child)
{
	return waitpid(child, NULL, WNOHANG) != 0;
}

/* An ordinary user's PATH often lacks the daemons' folders. */
static char *find_program(const char *name)
{
	const char *path = getenv("PATH");
	char *folders = format_text("%s:/usr/local/sbin:/usr/sbin:/usr/bin:/bin", path ? path : "");
	char *rest = folders;

	for (const char *folder; (folder = strsep(&rest, ":"));) {
		char *program = format_text("%s/%s", folder, name);

		if (folder[0] == '/' && access(program, X_OK) == 0) {
			free(folders);
			return program;
		}
		free(program);
	}
	errx(EXIT_FAILURE, "%s is not installed, or not on PATH", name);
}

/* The socket stays open and never listens. That keeps the port from other programs, while
 * SO_REUSEADDR lets a controller listen on it. */
uint16_t reserve_port(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	socklen_t size = sizeof(address);
	int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), yes = 1;

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	if (holder < 0 || bind(holder, (struct sockaddr *)&address, size) != 0 ||
	    setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes)) != 0 ||
	    getsockname(holder, (struct sockaddr *)&address, &size) != 0)
		err(EXIT_FAILURE, "cannot get a port on 127.0.0.1");
	return ntohs(address.sin_port);
}

static void start_munged(const char *folder)
{
	char *program = find_program("munged");
	char *socket_option = format_text("--socket=%s/munge.socket", folder);
	/* With no updates of groups, it does not list the site's directory service. */
	const char *argv[] = { program,
			       "--foreground",
			       "--force",
			       socket_option,
			       "--key-file=munge.key",
			       "--pid-file=munge.pid",
			       "--seed-file=munge.seed",
			       "--group-update-time=-1",
			       "--origin=127.0.0.1",
			       NULL };
	unsigned char key[128];
	FILE *key_file = create_file("munge.key");
	pid_t munged;

	if (getentropy(key, sizeof(key)) != 0)
		err(EXIT_FAILURE, "cannot make a key for munged");
	fwrite(key, sizeof(key), 1, key_file);
	finish_file(key_file, "munge.key");

	munged = spawn(&(struct daemon){ argv, folder, LOOPBACK_LIBRARY });
	while (access("munge.pid", F_OK) != 0 || access("munge.socket", F_OK) != 0) {
		if (has_ended(munged))
			errx(EXIT_FAILURE, "%s did not start", program);
		pause_briefly();
	}
	free(socket_option);
	free(program);
}

static void check_installed(const char *name)
{
	char *library = format_text("%s/" LIBRARY_FOLDER "/%s", install_prefix(), name);

	if (access(library, R_OK) != 0)
		err(EXIT_FAILURE, "run berth from where it is installed: %s", library);
	free(library);
}

void sandbox_open(struct sandbox *sandbox)
{
	if (!getpwuid(getuid()))
		errx(EXIT_FAILURE, "user %u has no name, and Slurm needs one", getuid());
	check_installed(LOOPBACK_LIBRARY);
	check_installed(REPLAY_LIBRARY);
	sandbox->slurmctld = find_program("slurmctld");
	sandbox->no_op = find_program("true");
	sandbox->folder = start_supervisor();
	sandbox->node_port = reserve_port();
	start_munged(sandbox->folder);
}
