/* Carries the tracker into each program that this one starts, where that is safe. */
#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "heaptrace/connection.h"
#include "heaptrace/hooks/threads.h"
#include "heaptrace/loader/libc.h"
#include "heaptrace/loader/redirect.h"
#include "heaptrace/stack/callers.h"
#include "heaptrace/writer.h"

#define SHELL "/bin/sh"

/* One call of a function that starts a program. After vfork, nothing here may change a global. */
struct request {
    /* Makes the call, and gives the error number of a failure. */
    int (*start)(struct request *request, char *const *environment);
    struct hl_launch launch;
    enum hl_obstacle obstacle; /* if one is known already */
    bool may_close_descriptors;
    char *const *arguments;
    union {
        struct {
            int descriptor;
            const char *path;
            int flags;
        } at;
        struct {
            pid_t *pid;
            const posix_spawn_file_actions_t *actions;
            const posix_spawnattr_t *attributes;
        } spawn;
        struct {
            const char *command;
            const char *mode; /* NULL for system */
            int status;
            FILE *stream;
        } shell;
    };
};

/* The file actions of posix_spawn are opaque, so these say what any of them has been told to do. */
static _Atomic bool spawn_may_change_folder, spawn_may_close_held;

static int start_untracked(struct request *request, enum hl_obstacle obstacle)
{
    const char *slash = strrchr(request->launch.program, '/');
    const char *name = slash ? slash + 1 : request->launch.program;
    uint64_t words[2] = {0};
    memcpy(words, name, HL_MIN(strlen(name), sizeof(words) - 1));
    hl_log(HL_LOG_LEFT_OUT, obstacle, words[0], words[1]);
    return request->start(request, request->launch.environment);
}

/* Of a coroutine's or a signal handler's stack, the size is not known. */
static bool stack_has_room(size_t size)
{
    enum { ALWAYS_TAKEN = 4096, LEFT_FOR_LIBC = 8192 };
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return size <= ALWAYS_TAKEN ||
           (here < hl_own_stack.high && here > hl_own_stack.low + size + LEFT_FOR_LIBC);
}

static enum hl_obstacle start_tracked(struct request *request, int saved_errno, int *failure)
{
    struct hl_handover handover;
    enum hl_obstacle obstacle = HL_OBSTACLE_UNREACHABLE;
    if (hl_handover_prepare(&handover) &&
        !(request->may_close_descriptors && handover.library == handover.library_by_descriptor)) {
        char *const *environment = request->launch.environment;
        void *room = alloca(hl_environment_room(environment));
        errno = saved_errno;
        *failure = request->start(
            request, hl_environment_add(environment, &handover.link, handover.library, room));
        obstacle = *failure == E2BIG ? HL_OBSTACLE_ENVIRONMENT_SIZE : HL_NO_OBSTACLE;
        saved_errno = errno;
    }
    hl_handover_release(&handover);
    errno = saved_errno;
    return obstacle;
}

static int start_program(struct request *request)
{
    if (!hl_writer.log || hl_writer.log->finished || !request->launch.program)
        return request->start(request, request->launch.environment);
    int saved_errno = errno, failure = 0;
    request->launch.ids_may_differ = hl_connection.ids_may_differ;
    enum hl_obstacle obstacle = hl_connection.is_confined ? HL_OBSTACLE_SECCOMP : request->obstacle;
    if (!obstacle)
        obstacle = hl_obstacle_to(&request->launch);
    if (!obstacle && !stack_has_room(hl_environment_room(request->launch.environment)))
        obstacle = HL_OBSTACLE_ENVIRONMENT_SIZE;
    if (!obstacle)
        obstacle = start_tracked(request, saved_errno, &failure);
    if (!obstacle)
        return failure;
    errno = saved_errno;
    return start_untracked(request, obstacle);
}

/* Each function is hooked, and then called by the `start` that follows its hook. */
static int start_by_exec(struct request *request, char *const *environment);
static int start_by_descriptor(struct request *request, char *const *environment);
static int start_by_spawn(struct request *request, char *const *environment);
static int start_by_shell(struct request *request, char *const *environment);

static int execute(const char *program, bool searches, char *const *arguments,
                   char *const *environment)
{
    start_program(&(struct request){
        start_by_exec,
        {program, searches ? hl_search_path_of(environ) : NULL, environment},
        .arguments = arguments,
    });
    return -1;
}

/* The arguments end with NULL, and for execle the environment follows. */
static int execute_list(const char *program, bool searches, bool has_environment, char *first,
                        va_list rest)
{
    size_t count = 0;
    va_list counted;
    va_copy(counted, rest);
    for (const char *argument = first; argument; argument = va_arg(counted, char *))
        count++;
    va_end(counted);
    char **arguments = (char **)alloca((count + 1) * sizeof(*arguments));
    for (size_t at = 0; at <= count; at++)
        arguments[at] = at == 0 ? first : va_arg(rest, char *);
    return execute(program, searches, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define EXECUTES_LIST(name, searches, has_environment)                              \
    HL_HOOK(HL_IN_LIBC, int, name, (const char *program, char *first, ...))         \
    {                                                                               \
        va_list rest;                                                               \
        va_start(rest, first);                                                      \
        int result = execute_list(program, searches, has_environment, first, rest); \
        va_end(rest);                                                               \
        return result;                                                              \
    }

EXECUTES_LIST(execl, false, false)
EXECUTES_LIST(execlp, true, false)
EXECUTES_LIST(execle, false, true)

HL_HOOK(HL_IN_LIBC, int, execv, (const char *program, char *const *arguments))
{
    return execute(program, false, arguments, environ);
}

HL_HOOK(HL_IN_LIBC, int, execvp, (const char *program, char *const *arguments))
{
    return execute(program, true, arguments, environ);
}

HL_HOOK(HL_IN_LIBC, int, execve,
        (const char *program, char *const *arguments, char *const *environment))
{
    return execute(program, false, arguments, environment);
}

HL_HOOK(HL_IN_LIBC, int, execvpe,
        (const char *program, char *const *arguments, char *const *environment))
{
    return execute(program, true, arguments, environment);
}

static int start_by_exec(struct request *request, char *const *environment)
{
    (request->launch.search_path ? real_execvpe : real_execve)(request->launch.program,
                                                               request->arguments, environment);
    return errno;
}

/* `path` is NULL for fexecve. */
static int execute_at(int descriptor, const char *path, int flags, char *const *arguments,
                      char *const *environment)
{
    char by_descriptor[HL_DESCRIPTOR_PATH_SIZE];
    hl_descriptor_path(by_descriptor, 0, (uint64_t)descriptor);
    bool has_path = path && path[0];
    bool is_in_folder = has_path && path[0] != '/' && descriptor != AT_FDCWD;
    start_program(&(struct request){
        start_by_descriptor,
        {has_path ? path : by_descriptor, NULL, environment},
        is_in_folder ? HL_OBSTACLE_OTHER_FOLDER : HL_NO_OBSTACLE,
        .arguments = arguments,
        .at = {descriptor, path, flags},
    });
    return -1;
}

HL_HOOK(HL_IN_LIBC, int, fexecve,
        (int descriptor, char *const *arguments, char *const *environment))
{
    return execute_at(descriptor, NULL, 0, arguments, environment);
}

HL_HOOK(HL_IN_LIBC, int, execveat,
        (int descriptor, const char *path, char *const *arguments, char *const *environment,
         int flags))
{
    return path ? execute_at(descriptor, path, flags, arguments, environment)
                : real_execveat(descriptor, path, arguments, environment, flags);
}

static int start_by_descriptor(struct request *request, char *const *environment)
{
    if (request->at.path)
        real_execveat(request->at.descriptor, request->at.path, request->arguments, environment,
                      request->at.flags);
    else
        real_fexecve(request->at.descriptor, request->arguments, environment);
    return errno;
}

static bool depends_on_folder(const char *program, bool searches)
{
    return program && program[0] != '/' && (!searches || strchr(program, '/'));
}

#define SPAWNS(name, searches)                                                                   \
    HL_HOOK(HL_IN_LIBC, int, name,                                                               \
            (pid_t * pid, const char *program, const posix_spawn_file_actions_t *actions,        \
             const posix_spawnattr_t *attributes, char *const *arguments,                        \
             char *const *environment))                                                          \
    {                                                                                            \
        bool moves = actions && spawn_may_change_folder && depends_on_folder(program, searches); \
        return start_program(&(struct request){                                                  \
            start_by_spawn,                                                                      \
            {program, (searches) ? hl_search_path_of(environ) : NULL, environment},              \
            moves ? HL_OBSTACLE_OTHER_FOLDER : HL_NO_OBSTACLE,                                   \
            .may_close_descriptors = actions && spawn_may_close_held,                            \
            .arguments = arguments,                                                              \
            .spawn = {pid, actions, attributes},                                                 \
        });                                                                                      \
    }

SPAWNS(posix_spawn, false)
SPAWNS(posix_spawnp, true)

static int start_by_spawn(struct request *request, char *const *environment)
{
    return (request->launch.search_path ? real_posix_spawnp : real_posix_spawn)(
        request->spawn.pid, request->launch.program, request->spawn.actions,
        request->spawn.attributes, request->arguments, environment);
}

#define FILE_ACTION(name, type, flag, condition)                                      \
    HL_HOOK(HL_IN_LIBC, int, name, (posix_spawn_file_actions_t * actions, type what)) \
    {                                                                                 \
        if (condition)                                                                \
            (flag) = true;                                                            \
        return real_##name(actions, what);                                            \
    }

FILE_ACTION(posix_spawn_file_actions_addchdir_np, const char *, spawn_may_change_folder, true)
FILE_ACTION(posix_spawn_file_actions_addfchdir_np, int, spawn_may_change_folder, true)
FILE_ACTION(posix_spawn_file_actions_addclosefrom_np, int, spawn_may_close_held, true)
FILE_ACTION(posix_spawn_file_actions_addclose, int, spawn_may_close_held, what >= HL_LOWEST_HELD)

/* libc passes `environ` on by itself. That can be swapped only if no other thread may look at it.
 */
static struct request run_shell(const char *command, const char *mode)
{
    struct request request = {
        start_by_shell,
        {SHELL, NULL, environ},
        hl_may_have_threads() ? HL_OBSTACLE_SHELL_WITH_THREADS : HL_NO_OBSTACLE,
        .shell = {command, mode},
    };
    start_program(&request);
    return request;
}

HL_HOOK(HL_IN_LIBC, int, system, (const char *command))
{
    return run_shell(command, NULL).shell.status;
}

HL_HOOK(HL_IN_LIBC, FILE *, popen, (const char *command, const char *mode))
{
    return run_shell(command, mode).shell.stream;
}

static int start_by_shell(struct request *request, char *const *environment)
{
    bool is_swapped = environment != request->launch.environment;
    if (is_swapped)
        environ = (char **)environment;
    if (request->shell.mode)
        request->shell.stream = real_popen(request->shell.command, request->shell.mode);
    else
        request->shell.status = real_system(request->shell.command);
    if (is_swapped)
        environ = (char **)request->launch.environment;
    return 0;
}
