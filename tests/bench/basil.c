/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times the reading of made-up inventories against expat alone, and shows the memory used. */
#include <berth/basil.h>

#include <err.h>
#include <expat.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#define ROUNDS 3

/* Two sockets of 8 cores with 2 threads, in protocol 1.3. Every other node is held. */
static void write_node(FILE *file, unsigned nid)
{
	fprintf(file,
		"<Node node_id=\"%u\" name=\"c%u-0c0s0n0\" architecture=\"XT\" role=\"BATCH\" state=\"UP\">\n<SocketArray>\n",
		nid, nid / 192);
	for (int socket = 0; socket < 2; socket++) {
		fprintf(file,
			" <Socket ordinal=\"%d\" architecture=\"x86_64\" clock_mhz=\"2300\"><SegmentArray><Segment ordinal=\"0\">\n<ComputeUnitArray>\n",
			socket);
		for (int core = 0; core < 8; core++) {
			fprintf(file, "  <ComputeUnit ordinal=\"%d\"><ProcessorArray>\n", core);
			for (int thread = 0; thread < 2; thread++) {
				fprintf(file, "   <Processor ordinal=\"%d\"", thread);
				if (nid % 2)
					fprintf(file,
						"><ProcessorAllocation reservation_id=\"%u\"/></Processor>\n",
						nid / 16 + 1);
				else
					fputs("/>\n", file);
			}
			fputs("  </ProcessorArray></ComputeUnit>\n", file);
		}
		fputs(" </ComputeUnitArray><MemoryArray><Memory type=\"OS\" page_size_kb=\"4\" page_count=\"8388608\"/></MemoryArray><LabelArray/></Segment></SegmentArray></Socket>\n",
		      file);
	}
	fputs("</SocketArray></Node>\n", file);
}

static FILE *make_inventory(unsigned nodes)
{
	FILE *file = tmpfile();

	if (!file)
		err(EXIT_FAILURE, "no temporary file");
	fputs("<BasilResponse protocol=\"1.3\"><ResponseData status=\"SUCCESS\" method=\"QUERY\"><Inventory><NodeArray>\n",
	      file);
	for (unsigned nid = 0; nid < nodes; nid++)
		write_node(file, nid);
	fputs("</NodeArray><ReservationArray>\n", file);
	for (unsigned id = 1; id <= nodes / 16 + 1; id++)
		fprintf(file,
			"<Reservation reservation_id=\"%u\" batch_id=\"%u\"><ApplicationArray><Application application_id=\"%u\" time_stamp=\"1\"/></ApplicationArray></Reservation>\n",
			id, id, id);
	fputs("</ReservationArray></Inventory></ResponseData></BasilResponse>\n", file);
	return file;
}

static char piece[64 << 10];

/* With no handlers, which is the least that expat can do. */
static void read_with_expat(FILE *file, unsigned nodes)
{
	XML_Parser parser = XML_ParserCreate(NULL);
	size_t size;

	do {
		size = fread(piece, 1, sizeof(piece), file);
		if (!XML_Parse(parser, piece, (int)size, !size))
			errx(EXIT_FAILURE, "expat rejects the inventory of %u nodes", nodes);
	} while (size);
	XML_ParserFree(parser);
}

static void read_with_berth(FILE *file, unsigned nodes)
{
	struct berth_basil_request request = { .method = BERTH_BASIL_INVENTORY };
	struct berth_basil_reader *reader = berth_basil_reader_create(&request);
	struct berth_basil_reply reply;

	for (size_t size; (size = fread(piece, 1, sizeof(piece), file));)
		berth_basil_reader_feed(reader, piece, size);
	berth_basil_reader_finish(reader, &reply);
	if (reply.inventory.node_count != nodes || reply.inventory.nodes[nodes - 1].cpus != 32)
		errx(EXIT_FAILURE, "the inventory of %u nodes was misread: %s", nodes,
		     reply.message);
	berth_basil_reply_clear(&reply);
}

/* The least CPU time of a few rounds, in milliseconds. */
static double time_of(void (*read)(FILE *, unsigned), FILE *file, unsigned nodes)
{
	double best = 0;

	for (int round = 0; round < ROUNDS; round++) {
		clock_t start = clock();

		rewind(file);
		read(file, nodes);

		double taken = 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC;

		best = !round || taken < best ? taken : best;
	}
	return best;
}

int main(void)
{
	puts(" nodes  file MB  expat ms  Berth ms  ratio  us/node  peak MB");
	for (unsigned nodes = 2500; nodes <= 20000; nodes *= 2) {
		FILE *file = make_inventory(nodes);
		double size = (double)ftell(file) / 1e6;
		double expat = time_of(read_with_expat, file, nodes);
		double berth = time_of(read_with_berth, file, nodes);
		struct rusage usage;

		getrusage(RUSAGE_SELF, &usage);
		printf("%6u %8.1f %9.0f %9.0f %6.2f %8.1f %8.1f\n", nodes, size, expat, berth,
		       berth / expat, 1000 * berth / nodes, (double)usage.ru_maxrss / 1000);
		fclose(file);
	}
	return EXIT_SUCCESS;
}
