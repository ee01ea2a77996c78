/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/controller.h"

#include <arpa/inet.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/installation.h"

#define LOG_PATH "slurmctld.log"
#define LOG_TAIL_BYTES 1000
#define START_SECONDS 300

static struct {
	pid_t pid;
	FILE *log;
	int log_descriptor;
	bool has_read_conf;
} controller;

/* A signal handler, since libslurm would go on trying to reach the controller for minutes. */
static void report_death(int number)
{
	static const char message[] = "\nberth: the private slurmctld died. Its log ends:\n";
	char tail[LOG_TAIL_BYTES];
	ssize_t length;

	(void)number;
	if (waitpid(controller.pid, NULL, WNOHANG) == 0)
		return;
	if (lseek(controller.log_descriptor, -LOG_TAIL_BYTES, SEEK_END) < 0)
		lseek(controller.log_descriptor, 0, SEEK_SET);
	length = read(controller.log_descriptor, tail, sizeof(tail));
	if (write(STDERR_FILENO, message, sizeof(message) - 1) > 0 && length > 0)
		(void)!write(STDERR_FILENO, tail, (size_t)length);
	_exit(EXIT_FAILURE);
}

char *controller_new_errors(void)
{
	char *line = NULL, *errors = NULL;
	size_t capacity = 0;

	clearerr(controller.log);
	for (ssize_t length; (length = getline(&line, &capacity, controller.log)) > 0;) {
		char *error = strstr(line, "error: ");

		if (line[length - 1] != '\n') { /* still being written */
			fseek(controller.log, -length, SEEK_CUR);
			break;
		}
		if (!error)
			error = strstr(line, "fatal: ");
		if (error)
			append_item(&errors, "\n", trim(strchr(error, ' ')));
		if (strstr(line, "Running as primary controller"))
			controller.has_read_conf = true;
	}
	free(line);
	return errors;
}

static bool is_listening(uint16_t port)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = htons(port) };
	int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	bool connected;

	if (probe < 0)
		err(EXIT_FAILURE, "cannot open a socket");
	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	connected = connect(probe, (struct sockaddr *)&address, sizeof(address)) == 0;
	close(probe);
	return connected;
}

static char *wait_for_service(uint16_t port)
{
	double deadline = seconds_now() + START_SECONDS;
	char *errors = NULL;

	while (seconds_now() < deadline) {
		bool ended = has_ended(controller.pid);
		char *more = controller_new_errors();

		if (more)
			append_item(&errors, "\n", more);
		free(more);
		if (ended)
			return errors ? errors : format_text("it ended without a message");
		/* Newer releases listen before they know that the configuration is good. */
		if (controller.has_read_conf && is_listening(port)) {
			free(errors);
			return NULL;
		}
		pause_briefly();
	}
	errx(EXIT_FAILURE, "the private slurmctld did not start in %d seconds", START_SECONDS);
}

char *controller_start(const struct setup *setup)
{
	const char *argv[] = { setup->sandbox->slurmctld, "-D", "-i", NULL };
	char *conf = write_controller_conf(setup), *errors;

	setenv("SLURM_CONF", conf, 1);
	free(conf);
	controller.pid = spawn(argv, LOG_PATH);
	controller.has_read_conf = false;
	controller.log = fopen(LOG_PATH, "re");
	if (!controller.log)
		err(EXIT_FAILURE, LOG_PATH);
	controller.log_descriptor = fileno(controller.log);

	errors = wait_for_service(setup->sandbox->controller_port);
	if (errors) {
		fclose(controller.log);
		return errors;
	}
	signal(SIGCHLD, report_death);
	report_death(SIGCHLD);
	return NULL;
}

static void end_with(int number)
{
	signal(SIGCHLD, SIG_DFL);
	kill(controller.pid, number);
	waitpid(controller.pid, NULL, 0);
	fclose(controller.log);
}

void controller_stop(void)
{
	end_with(SIGTERM);
}

void controller_kill(void)
{
	end_with(SIGKILL);
}

char *controller_library(const char *name)
{
	return mapped_library(controller.pid, name);
}
