/* Runs a program with one argument in each of libc's ways. usage: start WAY PROGRAM ARGUMENT */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static char **command;

static int execute(void *unused)
{
    (void)unused;
    execv(command[0], command);
    _exit(127);
}

static void replace_this_process(const char *way)
{
    if (strcmp(way, "execl") == 0)
        execl(command[0], command[0], command[1], NULL);
    if (strcmp(way, "execle") == 0)
        execle(command[0], command[0], command[1], NULL, (char *[]){"ONLY=this", NULL});
    if (strcmp(way, "execlp") == 0)
        execlp(command[0], command[0], command[1], NULL);
    if (strcmp(way, "execve") == 0)
        execve(command[0], command, NULL);
    if (strcmp(way, "fexecve") == 0)
        fexecve(open(command[0], O_RDONLY | O_CLOEXEC), command, environ);
    if (strcmp(way, "syscall") == 0)
        syscall(SYS_execve, command[0], command, environ);
}

static void start_child(const char *way)
{
    static _Alignas(16) char stack[1 << 16];
    char line[4096];
    pid_t child;
    snprintf(line, sizeof(line), "'%s' '%s'", command[0], command[1]);
    if ((strcmp(way, "vfork") == 0 && vfork() == 0) || (strcmp(way, "_Fork") == 0 && _Fork() == 0))
        execute(NULL);
    if (strcmp(way, "clone") == 0)
        clone(execute, stack + sizeof(stack), SIGCHLD, NULL);
    if (strcmp(way, "posix_spawnp") == 0)
        posix_spawnp(&child, command[0], NULL, NULL, command, environ);
    if (strcmp(way, "system") == 0 && system(line) != 0)
        exit(1);
    if (strcmp(way, "popen") == 0)
        pclose(popen(line, "w"));
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    command = argv + 2;
    replace_this_process(argv[1]);
    start_child(argv[1]);
    int status = 0;
    wait(&status);
    return status != 0 || getenv("LD_PRELOAD");
}
