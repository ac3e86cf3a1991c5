/* Calls of memcpy. The comment before each has what it reads and writes, by the source. */
#include <string.h>

struct packet {
    long length;
    char payload[200];
};

struct point {
    double x, y;
};

volatile long calls;

/* double, struct packet.payload */
void into_a_member(struct packet *packet, const double *numbers, size_t size)
{
    memcpy(packet->payload, numbers, size);
    calls++;
}

/* none, struct point */
void whole_records(struct point *points, const void *anything, size_t size)
{
    memcpy(points, anything, size);
    calls++;
}

/* none, none */
void behind_a_header(struct point *header, void **anything, size_t size)
{
    memcpy(header + 1, *anything, size);
    calls++;
}

__attribute__((noinline)) void swapped(void *from, void *to, size_t size)
{
    memcpy(to, from, size);
}

/* none, none */
void through_a_tail_call(struct point *from, struct packet *to, size_t size)
{
    swapped(from, to, size);
    calls++;
}
