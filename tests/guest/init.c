/* The first process of an emulated guest: runs /program with our arguments, and powers off. */
#include <stdio.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static void mount_at(const char *folder, const char *type)
{
    mkdir(folder, 0755);
    if (mount(type, folder, type, 0, NULL) != 0)
        perror(folder);
}

int main(int argc, char **argv)
{
    (void)argc;
    static char program[] = "/program";
    mount_at("/sys", "sysfs");
    mount_at("/proc", "proc");
    mount_at("/dev", "devtmpfs");
    mkdir("/tmp", 01777);

    puts("guest: begin");
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        argv[0] = program;
        execv(program, argv);
        _exit(127);
    }
    int status = -1;
    waitpid(child, &status, 0);
    printf("guest: end %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    fflush(stdout);
    tcdrain(STDOUT_FILENO);
    return reboot(RB_POWER_OFF);
}
