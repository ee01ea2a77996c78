/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded into every program of a test cluster, to keep it on loopback.
 * Slurm's own settings cannot: NoInAddrAny binds whatever the host's name
 * resolves to, and slurmdbd, srun and salloc bind every address regardless.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <arpa/inet.h>
#include <dlfcn.h>
#include <netdb.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *setting(const char *name, const char *fallback)
{
	const char *value = getenv(name);

	return value ? value : fallback;
}

/* A backup controller needs a name and an address of its own. */
int gethostname(char *name, size_t len)
{
	const char *host = setting("LOOPBACK_HOST", "primary");

	return snprintf(name, len, "%s", host) < 0 ? -1 : 0;
}

int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
	const struct sockaddr *target = addr.__sockaddr__;
	struct sockaddr_in own;

	if (target->sa_family == AF_INET) {
		own = *addr.__sockaddr_in__;
		inet_pton(AF_INET, setting("LOOPBACK_ADDRESS", "127.0.0.1"), &own.sin_addr);
		target = (const struct sockaddr *)&own;
	}
	return (int)syscall(SYS_bind, fd, target, len);
}

/* Every name is this machine, and no resolver is asked. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
		struct addrinfo **pai)
{
	struct addrinfo hints = { .ai_family = AF_INET };
	__typeof__(getaddrinfo) *real;

	*(void **)&real = dlsym(RTLD_NEXT, "getaddrinfo");
	if (req) {
		hints.ai_socktype = req->ai_socktype;
		hints.ai_flags = req->ai_flags & ~AI_ADDRCONFIG;
	}
	hints.ai_flags |= AI_NUMERICHOST;
	if (!name || strncmp(name, "127.", 4) != 0)
		name = "127.0.0.1";
	return real(name, service, &hints, pai);
}

/* A sanitizer's runtime is preloaded first, for slurmctld alone. Bash crashes under TSan's. */
int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
		const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
	__typeof__(posix_spawn) *real;
	size_t count = 0;

	*(void **)&real = dlsym(RTLD_NEXT, "posix_spawn");
	while (envp && envp[count])
		count++;

	char *environment[count + 1], preload[4096];

	for (size_t i = 0; i < count; i++) {
		const char *runtime =
			strncmp(envp[i], "LD_PRELOAD=", 11) ? NULL : strstr(envp[i], "san.so");

		if (runtime)
			snprintf(preload, sizeof(preload), "LD_PRELOAD=%s",
				 strchrnul(runtime, ' '));
		environment[i] = runtime ? preload : envp[i];
	}
	environment[count] = NULL;
	return real(pid, path, actions, attrp, argv, environment);
}
