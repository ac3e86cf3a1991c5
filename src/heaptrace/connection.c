#include "heaptrace/connection.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "record/heap/launch/files.h"

/* Under the usual limit, and FD_SETSIZE. */
enum { PREFERRED_DESCRIPTOR = 1000 };

struct hl_connection hl_connection;

static bool is_file(enum hl_linked_file file, const struct stat *status)
{
    const struct hl_link_file *linked = &hl_connection.link.files[file];
    return status->st_dev == linked->device && status->st_ino == linked->inode;
}

static bool path_leads_to(enum hl_linked_file file, const char *path)
{
    struct stat status;
    return hl_is_regular(path, &status) && is_file(file, &status);
}

/* The program may have closed the descriptor behind our back, and reused its number. */
static bool is_held(enum hl_linked_file file)
{
    struct stat status;
    int descriptor = hl_connection.held[file];
    return descriptor > 0 && hl_status_of(descriptor, &status) && is_file(file, &status);
}

/* The recorder may be gone, and its pid another program's, so look before opening. */
static int open_through_recorder(enum hl_linked_file file)
{
    char path[HL_DESCRIPTOR_PATH_SIZE];
    hl_descriptor_path(path, hl_connection.link.recorder,
                       hl_connection.link.files[file].descriptor);
    return path_leads_to(file, path)
               ? hl_open_quietly(path, file == HL_LINKED_LOG ? O_RDWR : O_RDONLY)
               : -1;
}

/* A new descriptor, made by F_DUPFD or F_DUPFD_CLOEXEC; or 0. */
static int duplicate(enum hl_linked_file file, int command)
{
    bool was_held = is_held(file);
    int source = was_held ? hl_connection.held[file] : open_through_recorder(file);
    if (source < 0)
        return 0;
    long copy = syscall(SYS_fcntl, source, command, (long)PREFERRED_DESCRIPTOR);
    if (copy < 0)
        copy = syscall(SYS_fcntl, source, command, (long)HL_LOWEST_HELD);
    if (!was_held)
        syscall(SYS_close, source);
    return copy < 0 ? 0 : (int)copy;
}

static void take_inherited(void)
{
    bool keeps = hl_connection.link.files[HL_LINKED_LOG].inherited != 0;
    for (enum hl_linked_file file = 0; file < HL_LINKED_FILES; file++) {
        int descriptor = hl_connection.held[file] = (int)hl_connection.link.files[file].inherited;
        hl_connection.link.files[file].inherited = 0;
        if (is_held(file) && keeps) {
            syscall(SYS_fcntl, descriptor, F_SETFD, (long)FD_CLOEXEC);
            continue;
        }
        if (is_held(file))
            syscall(SYS_close, descriptor);
        hl_connection.held[file] = 0;
    }
}

struct hl_log *hl_connection_open(void)
{
    take_inherited();
    int held = hl_connection.held[HL_LINKED_LOG];
    int descriptor = held ? held : open_through_recorder(HL_LINKED_LOG);
    if (descriptor < 0)
        return NULL;
    long start = syscall(SYS_mmap, NULL, sizeof(struct hl_log), (long)(PROT_READ | PROT_WRITE),
                         (long)MAP_SHARED, (long)descriptor, 0L);
    if (!held)
        syscall(SYS_close, descriptor);
    struct hl_log *log = (struct hl_log *)start;
    return start != -1 && strncmp(log->magic, HL_LOG_MAGIC, sizeof(log->magic)) == 0 ? log : NULL;
}

void hl_connection_hold(void)
{
    int saved_errno = errno;
    for (enum hl_linked_file file = 0; !hl_connection.is_confined && file < HL_LINKED_FILES;
         file++) {
        if (!is_held(file))
            hl_connection.held[file] = duplicate(file, F_DUPFD_CLOEXEC);
    }
    errno = saved_errno;
}

bool hl_connection_holds(int descriptor)
{
    for (enum hl_linked_file file = 0; descriptor > 0 && file < HL_LINKED_FILES; file++) {
        if (descriptor == hl_connection.held[file] && !hl_connection.is_confined) {
            int saved_errno = errno;
            bool holds = is_held(file);
            errno = saved_errno;
            return holds;
        }
    }
    return false;
}

static bool hand_over_log(struct hl_link *link)
{
    if (is_held(HL_LINKED_LOG))
        return (link->files[HL_LINKED_LOG].inherited = duplicate(HL_LINKED_LOG, F_DUPFD)) != 0;
    char path[HL_DESCRIPTOR_PATH_SIZE];
    hl_descriptor_path(path, link->recorder, link->files[HL_LINKED_LOG].descriptor);
    return path_leads_to(HL_LINKED_LOG, path);
}

/* The loader complains on standard error if it cannot load the library. */
static bool can_load(const char *path)
{
    return path_leads_to(HL_LINKED_LIBRARY, path) && hl_may_access(path, R_OK) &&
           hl_may_map_as_code(path);
}

bool hl_handover_prepare(struct hl_handover *handover)
{
    struct hl_link *link = &handover->link;
    *link = hl_connection.link;
    handover->library = link->library;
    if (!hand_over_log(link))
        return false;
    bool has_path = can_load(link->library);
    uint64_t *inherited = &link->files[HL_LINKED_LIBRARY].inherited;
    if (!has_path || link->files[HL_LINKED_LOG].inherited)
        *inherited = (uint64_t)duplicate(HL_LINKED_LIBRARY, F_DUPFD);
    if (has_path)
        return true;
    hl_descriptor_path(handover->library_by_descriptor, 0, *inherited);
    handover->library = handover->library_by_descriptor;
    return *inherited && can_load(handover->library);
}

void hl_handover_release(const struct hl_handover *handover)
{
    for (enum hl_linked_file file = 0; file < HL_LINKED_FILES; file++) {
        if (handover->link.files[file].inherited)
            syscall(SYS_close, handover->link.files[file].inherited);
    }
}
