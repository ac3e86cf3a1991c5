#include "record/heap/launch/obstacle.h"

#include <alloca.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/resource.h>

#include "base/compiler.h"
#include "record/heap/launch/environment.h"
#include "record/heap/launch/files.h"

enum {
    MOST_INTERPRETERS = 4, /* a script's interpreter may be a script */
    FIRST_LINE_SIZE = 256,
    MOST_SEGMENTS = 64,
    MOST_LIBRARIES = 4,       /* a sanitizer's runtime has to come first */
    LEAST_ADDRESS_SPACE = 64, /* MiB; the tracker takes under 3 */
    LEAST_DATA = 16,
};

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static bool read_at(int file, uint64_t offset, void *bytes, size_t size)
{
    return syscall(SYS_pread64, file, bytes, size, offset) == (long)size;
}

static bool names_a_sanitizer(const char *text)
{
    static const char *const runtimes[] = {"libasan.", "libtsan.", "liblsan.", "libhwasan.",
                                           "libclang_rt."};
    for (size_t at = 0; text && at < HL_COUNT(runtimes); at++) {
        if (strstr(text, runtimes[at]))
            return true;
    }
    return false;
}

static bool read_segment(int file, const ElfW(Ehdr) * header, size_t index, ElfW(Phdr) * segment)
{
    return index < HL_MIN(header->e_phnum, MOST_SEGMENTS) &&
           read_at(file, header->e_phoff + index * sizeof(*segment), segment, sizeof(*segment));
}

static bool find_segment(int file, const ElfW(Ehdr) * header, uint32_t type, ElfW(Phdr) * segment)
{
    for (size_t index = 0; read_segment(file, header, index, segment); index++) {
        if (segment->p_type == type)
            return true;
    }
    return false;
}

static uint64_t offset_of(int file, const ElfW(Ehdr) * header, uint64_t address)
{
    ElfW(Phdr) segment;
    for (size_t index = 0; read_segment(file, header, index, &segment); index++) {
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return address - segment.p_vaddr + segment.p_offset;
    }
    return 0;
}

static bool needs_a_sanitizer(int file, const ElfW(Ehdr) * header)
{
    ElfW(Phdr) dynamic;
    if (!find_segment(file, header, PT_DYNAMIC, &dynamic))
        return false;
    uint64_t needed[MOST_LIBRARIES], strings = 0;
    size_t count = 0;
    ElfW(Dyn) entry;
    for (uint64_t at = 0; !strings && at < dynamic.p_filesz &&
                          read_at(file, dynamic.p_offset + at, &entry, sizeof(entry));
         at += sizeof(entry)) {
        if (entry.d_tag == DT_NEEDED && count < MOST_LIBRARIES)
            needed[count++] = entry.d_un.d_val;
        else if (entry.d_tag == DT_STRTAB)
            strings = offset_of(file, header, entry.d_un.d_ptr);
    }
    while (strings && count > 0) {
        char name[16] = "";
        if (read_at(file, strings + needed[--count], name, sizeof(name) - 1) &&
            names_a_sanitizer(name))
            return true;
    }
    return false;
}

static enum hl_obstacle check_elf(int file, const ElfW(Ehdr) * header)
{
    const ElfW(Ehdr) *own = &__ehdr_start;
    if (memcmp(header->e_ident, own->e_ident, EI_VERSION) != 0 ||
        header->e_machine != own->e_machine)
        return HL_OBSTACLE_FOREIGN;
    ElfW(Phdr) interpreter;
    if (!find_segment(file, header, PT_INTERP, &interpreter))
        return HL_OBSTACLE_STATIC;

    char end[32] = "";
    size_t size = HL_MIN(interpreter.p_filesz, sizeof(end) - 1);
    read_at(file, interpreter.p_offset + interpreter.p_filesz - size, end, size);
    if (!strstr(end, "/ld-linux") && !strstr(end, "/ld64.so") && !strstr(end, "/ld-musl"))
        return HL_OBSTACLE_LOADER;
    return needs_a_sanitizer(file, header) ? HL_OBSTACLE_SANITIZER : HL_NO_OBSTACLE;
}

/* The loader then ignores LD_PRELOAD, and nothing would take our variable out again. */
static bool runs_in_secure_mode(const struct stat *status, bool ids_may_differ)
{
    if (!ids_may_differ && !(status->st_mode & (S_ISUID | S_ISGID)))
        return false;
    long user = status->st_mode & S_ISUID ? (long)status->st_uid : syscall(SYS_geteuid);
    long group = status->st_mode & S_ISGID ? (long)status->st_gid : syscall(SYS_getegid);
    return user != syscall(SYS_getuid) || group != syscall(SYS_getgid);
}

/* What follows #!, cut off in place. */
static const char *interpreter_in(char *line)
{
    char *start = line + 2;
    while (*start == ' ' || *start == '\t')
        start++;
    char *end = start;
    while (*end && *end != ' ' && *end != '\t' && *end != '\n')
        end++;
    *end = '\0';
    return start;
}

static enum hl_obstacle check_file(const char *path, bool ids_may_differ)
{
    union {
        char line[FIRST_LINE_SIZE + 1];
        ElfW(Ehdr) header;
    } start;
    for (int depth = 0; depth <= MOST_INTERPRETERS; depth++) {
        struct stat status;
        int file = hl_is_regular(path, &status) ? hl_open_quietly(path, O_RDONLY) : -1;
        if (file < 0)
            return HL_OBSTACLE_UNREADABLE;
        memset(&start, 0, sizeof(start));
        long size = syscall(SYS_pread64, file, &start, (size_t)FIRST_LINE_SIZE, 0L);
        bool is_script = start.line[0] == '#' && start.line[1] == '!';
        /* execvp gives a script without that line to the shell. */
        bool is_text = is_script || (long)strlen(start.line) == size;
        enum hl_obstacle obstacle = is_text ? HL_NO_OBSTACLE : check_elf(file, &start.header);
        syscall(SYS_close, file);
        if (!is_text)
            return !obstacle && runs_in_secure_mode(&status, ids_may_differ) ? HL_OBSTACLE_SETUID
                                                                             : obstacle;
        path = is_script ? interpreter_in(start.line) : "/bin/sh";
    }
    return HL_OBSTACLE_FOREIGN;
}

static size_t first_folder_length(const char *folders)
{
    const char *colon = strchr(folders, ':');
    return colon ? (size_t)(colon - folders) : strlen(folders);
}

/* The stack may be a small one, so it holds no more than the path needs. */
static enum hl_obstacle check_on_path(const struct hl_launch *launch)
{
    size_t name_size = strlen(launch->program) + 1;
    size_t size = HL_MIN(strlen(launch->search_path) + 1 + name_size, PATH_MAX);
    char *path = alloca(size);
    for (const char *folder = launch->search_path;; folder++) {
        size_t length = first_folder_length(folder);
        if (length + 1 + name_size <= size) {
            memcpy(path, folder, length);
            path[length] = '/';
            memcpy(path + length + (length > 0), launch->program, name_size);
            struct stat status;
            if (hl_is_regular(path, &status) && hl_may_access(path, X_OK))
                return check_file(path, launch->ids_may_differ);
        }
        folder += length;
        if (*folder == '\0')
            return HL_OBSTACLE_UNREADABLE;
    }
}

static bool is_limited_below(int resource, uint64_t mebibytes)
{
    struct rlimit limit;
    return syscall(SYS_prlimit64, 0, resource, NULL, &limit) == 0 && limit.rlim_cur < mebibytes
                                                                                          << 20;
}

const char *hl_search_path_of(char *const *environment)
{
    const char *path = hl_variable_in(environment, "PATH=");
    return path ? path : "/bin:/usr/bin";
}

enum hl_obstacle hl_obstacle_to(const struct hl_launch *launch)
{
    char *const *environment = launch->environment;
    if (hl_variable_in(environment, HL_LINK_VARIABLE))
        return HL_OBSTACLE_OTHER_RECORDER;
    if (hl_variable_in(environment, "LD_TRACE_LOADED_OBJECTS=") ||
        hl_variable_in(environment, "LD_DEBUG="))
        return HL_OBSTACLE_LOADER_OUTPUT;
    if (names_a_sanitizer(hl_variable_in(environment, HL_PRELOAD_VARIABLE)))
        return HL_OBSTACLE_SANITIZER;
    if (hl_environment_room(environment) > HL_MOST_ENVIRONMENT_ROOM)
        return HL_OBSTACLE_ENVIRONMENT_SIZE;
    if (is_limited_below(RLIMIT_AS, LEAST_ADDRESS_SPACE) ||
        is_limited_below(RLIMIT_DATA, LEAST_DATA))
        return HL_OBSTACLE_MEMORY_LIMIT;
    return launch->search_path && !strchr(launch->program, '/')
               ? check_on_path(launch)
               : check_file(launch->program, launch->ids_may_differ);
}
