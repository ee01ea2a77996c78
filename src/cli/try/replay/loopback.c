/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded into the private daemons: every host is 127.0.0.1, and no name is looked up.
 * Settings cannot do this. With NoCtldInAddrAny, slurmctld listens on whatever address the
 * machine's name has; and Slurm resolves nothing at all on a machine that is offline.
 */
#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */

int gethostname(char *name, size_t size)
{
	snprintf(name, size, "localhost");
	return 0;
}

int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
		struct addrinfo **result)
{
	__typeof__(getaddrinfo) *resolve = dlsym(RTLD_NEXT, "getaddrinfo");
	struct addrinfo numeric = hints ? *hints : (struct addrinfo){ 0 };

	(void)host;
	numeric.ai_family = AF_INET;
	numeric.ai_flags = (numeric.ai_flags & ~AI_ADDRCONFIG) | AI_NUMERICHOST;
	return resolve("127.0.0.1", service, &numeric, result);
}

int getnameinfo(const struct sockaddr *address, socklen_t address_size, char *host,
		socklen_t host_size, char *service, socklen_t service_size, int flags)
{
	__typeof__(getnameinfo) *describe = dlsym(RTLD_NEXT, "getnameinfo");

	return describe(address, address_size, host, host_size, service, service_size,
			(flags & ~NI_NAMEREQD) | NI_NUMERICHOST);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
