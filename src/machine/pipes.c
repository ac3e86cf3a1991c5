#include "machine/pipes.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* All that this process opens for itself is closed on exec. */
static bool is_inherited_pipe(int descriptor)
{
    struct stat status;
    return fcntl(descriptor, F_GETFD) == 0 && fstat(descriptor, &status) == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

void hl_let_go_of_inherited_pipes(const struct hl_witness *witness)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing < 0)
        return;
    DIR *descriptors = opendir("/proc/self/fd");
    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] == '.' || descriptor == STDERR_FILENO ||
            !is_inherited_pipe(descriptor))
            continue;
        dup2(nothing, descriptor);
        hl_witness_close(witness, descriptor);
    }
    if (descriptors)
        closedir(descriptors);
    close(nothing);
}
