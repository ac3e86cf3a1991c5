/* Nearly all of its page faults fall in the block from make_items. usage: named_heap HOW */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 12 << 20, CHILDREN = 100 };

static void *volatile kept;

__attribute__((noipa)) static char *make_items(void)
{
    return kept = malloc(SIZE);
}

static void *idle(void *unused)
{
    return unused;
}

/* Prints the peak memory of its parent, the recorder, in KiB. */
static void fork_idle_children(int count)
{
    for (int block = 0; block < 40000; block++)
        kept = malloc(block % 4 ? 1000 : 5000);
    int ends[2];
    char line[256];
    if (pipe(ends) != 0)
        abort();
    for (int child = 0; child < count; child++) {
        if (fork() == 0) {
            kept = malloc(10);
            close(ends[1]);
            _exit((int)read(ends[0], line, 1));
        }
    }
    usleep(300000);
    snprintf(line, sizeof(line), "/proc/%d/status", (int)getppid());
    for (FILE *status = fopen(line, "r"); fgets(line, sizeof(line), status);) {
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            fputs(line + strlen("VmHWM:"), stdout);
    }
    close(ends[1]);
    while (wait(NULL) > 0)
        continue;
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    if (strcmp(how, "alone") == 0 || strcmp(how, "prefork") == 0) {
        fork_idle_children(how[0] == 'p' ? CHILDREN : 0);
        return 0;
    }
    for (int count = strcmp(how, "threads") == 0 ? 14000 : 0; count > 0; count--) {
        pthread_t thread;
        pthread_create(&thread, NULL, idle, NULL);
        pthread_join(thread, NULL);
    }
    volatile char *items = make_items();
    if (strcmp(how, "clone") == 0 && syscall(SYS_clone, CLONE_NEWPID | SIGCHLD, 0, 0, 0, 0) != 0)
        return wait(NULL) < 0;
    for (long at = 0; at < SIZE; at += 4096)
        items[at] = 1;
    return 0;
}
