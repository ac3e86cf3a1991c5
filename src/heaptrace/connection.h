/*
 * How this process and the programs that it starts reach the log and the tracker's own file. As a
 * rule that is through the recorder's entries in /proc, and no descriptor stays open. A process
 * that is about to lose that way, to a namespace or another user, opens both and hands them down.
 */
#pragma once

#include "record/heap/launch/environment.h"
#include "record/heap/log.h"

/* Descriptors that are held are at least this, out of the way of the program's own. */
enum { HL_LOWEST_HELD = 200 };

extern struct hl_connection {
    struct hl_link link;
    int held[HL_LINKED_FILES]; /* 0 for none */
    uint64_t pid_namespace;    /* of the children to come; 0 if it is not known */
    bool ids_may_differ;
    bool is_confined; /* by a seccomp filter, so that no system call of ours is safe */
} hl_connection;

/* Maps the log that `link` leads to, or gives NULL. */
struct hl_log *hl_connection_open(void);

/* These two leave errno alone. */
void hl_connection_hold(void);
bool hl_connection_holds(int descriptor);

/* What one new program is given. */
struct hl_handover {
    struct hl_link link;
    const char *library;
    char library_by_descriptor[HL_DESCRIPTOR_PATH_SIZE];
};

/* False if the new program could not reach one of the files. Release it either way. */
bool hl_handover_prepare(struct hl_handover *handover);
void hl_handover_release(const struct hl_handover *handover);
