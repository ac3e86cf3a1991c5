/* Prints the nanoseconds for a begin and an end: `marks`, `one`, `all`, `name` or `control IN ACK`.
 */
#include <fcntl.h>
#include <hwlens/hwlens.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PAIRS = 5000 };

static struct hwlens_counter *counter;
static int commands, answers;

static void mark(void)
{
    hwlens_mark_begin("empty");
    hwlens_mark_end("empty");
}

static void count(void)
{
    if (hwlens_region_begin(counter, "empty", NULL) || hwlens_region_end(counter, "empty", NULL))
        exit(1);
}

static void name(void)
{
    static char named[64];
    if (hwlens_name_memory(named, sizeof(named), "named", NULL) ||
        hwlens_name_memory(named, sizeof(named), NULL, NULL))
        exit(1);
}

static void control(void)
{
    char answer[5];
    if (write(commands, "enable\n", 7) < 0 || read(answers, answer, sizeof(answer)) <= 0 ||
        write(commands, "disable\n", 8) < 0 || read(answers, answer, sizeof(answer)) <= 0)
        exit(1);
}

int main(int argc, char **argv)
{
    void (*pair)(void) = mark;
    if (argc == 4 && strcmp(argv[1], "control") == 0) {
        commands = open(argv[2], O_WRONLY);
        answers = open(argv[3], O_RDONLY);
        pair = control;
    } else if (argc == 2 && strcmp(argv[1], "name") == 0) {
        pair = name;
    } else if (argc == 2 && strcmp(argv[1], "marks") != 0) {
        struct hwlens_counter_options options = {sizeof(options), "task-clock,page-faults"};
        options.flags = strcmp(argv[1], "all") == 0 ? HWLENS_COUNT_ALL_THREADS : 0;
        counter = hwlens_counter_open(&options, NULL);
        pair = count;
    }
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < PAIRS; i++)
        pair();
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.1f\n",
           ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
               PAIRS);
    hwlens_counter_close(counter);
    return 0;
}
