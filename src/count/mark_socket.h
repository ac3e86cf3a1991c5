/*
 * How a program's marks reach `stat`, which holds the counters. The program connects to a socket
 * that its environment names, sends the mark, and waits until `stat` has read the counters and
 * closed the connection. It keeps nothing open, so it may fork, exec and close what it likes.
 */
#pragma once

#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"
#include "count/regions.h"

#define HL_MARKS_VARIABLE "HWLENS_REGIONS"

/* Anyone can list the names of sockets, so a mark must also know the key. */
struct hl_mark_address {
    char socket[16];
    char key[16];
};

/* The program may have another release of the library than `stat`: change this only by version. */
struct hl_mark {
    uint32_t version;
    uint32_t is_end;
    int32_t process;
    int32_t thread;
    char key[16];
    char name[HL_LONGEST_REGION_NAME + 2]; /* as much as is sent; one byte more is too long */
};

/* The program's side. False when it does not run under `stat --regions`. */
bool hl_mark_address_from_environment(struct hl_mark_address *address);
void hl_mark_send(const struct hl_mark_address *address, bool is_end, const char *name);

struct hl_mark_listener {
    struct hl_mark_address address;
    int socket;
    int descriptor; /* readable when a mark waits */
    HL_ARRAY(int) connections;
    int waiting; /* the connection of the mark that was taken last, or -1 */
    char variable[sizeof(HL_MARKS_VARIABLE "=") + sizeof(struct hl_mark_address)];
    HL_ARRAY(char *) environment; /* for the program; ends with NULL */
};

/* Close it even if this fails. It must not move. */
bool hl_mark_listener_open(struct hl_mark_listener *listener, struct hl_error *error);

/* Never blocks. After true, the mark's sender waits until it is released. */
bool hl_mark_listener_take(struct hl_mark_listener *listener, struct hl_mark *mark);
/* Whether the IDs in that mark are also ours for its sender: not so in another PID namespace. */
bool hl_mark_listener_shares_ids(const struct hl_mark_listener *listener,
                                 const struct hl_mark *mark);
void hl_mark_listener_release(struct hl_mark_listener *listener);

void hl_mark_listener_close(struct hl_mark_listener *listener);
