/* Uses regions and names of memory. Each thread's page faults are known by construction. */
#include <fcntl.h>
#include <hwlens/profile.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGES = 1000, POOL = 3 };

static pthread_barrier_t barrier;
static struct hwlens_counter *counter;

static char *map_pages(size_t count)
{
    size_t size = count * (size_t)getpagesize();
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

/* A sanitizer's shadow would add faults of its own. */
__attribute__((no_sanitize("address", "undefined"))) static void touch(volatile char *pages,
                                                                       size_t first, size_t count)
{
    for (size_t page = first; page < first + count; page++)
        pages[page * (size_t)getpagesize()] = 1;
}

static void fault(size_t count)
{
    touch(map_pages(count), 0, count);
}

static void begin(const char *name)
{
    hwlens_mark_begin(name);
    if (counter)
        hwlens_region_begin(counter, name, NULL);
}

static void end(const char *name)
{
    if (counter)
        hwlens_region_end(counter, name, NULL);
    hwlens_mark_end(name);
}

static void *work_in_pool(void *unused)
{
    pthread_barrier_wait(&barrier);
    fault(PAGES);
    pthread_barrier_wait(&barrier);

    pthread_barrier_wait(&barrier);
    begin("inside");
    fault(PAGES);
    end("inside");
    return unused;
}

static void *work_once(void *unused)
{
    fault(PAGES);
    return unused;
}

/* `how` is "marks", or the threads of a counter: "one" or "all". */
static void count_regions(const char *how)
{
    pthread_t pool[POOL], late;
    pthread_barrier_init(&barrier, NULL, POOL + 1);
    for (int i = 0; i < POOL; i++)
        pthread_create(&pool[i], NULL, work_in_pool, NULL);
    struct hwlens_counter_options options = {sizeof(options), "page-faults:u"};
    options.flags = strcmp(how, "all") == 0 ? HWLENS_COUNT_ALL_THREADS : 0;
    counter = strcmp(how, "marks") == 0 ? NULL : hwlens_counter_open(&options, NULL);

    fault(PAGES);
    begin("pool");
    pthread_barrier_wait(&barrier);
    fault(PAGES);
    pthread_barrier_wait(&barrier);
    end("pool");

    pthread_barrier_wait(&barrier);
    for (int i = 0; i < POOL; i++)
        pthread_join(pool[i], NULL);

    for (int i = 0; i < 2; i++) {
        begin("step 2 of 2");
        pthread_create(&late, NULL, work_once, NULL);
        pthread_join(late, NULL);
        end("step 2 of 2");
    }
    end("never begun");
    begin("left open");
    if (counter) {
        struct hwlens_table *results = hwlens_counter_results(counter, NULL);
        hwlens_table_print(results, stdout, "json", NULL);
        hwlens_table_print(results, stderr, NULL, NULL);
        hwlens_table_free(results);
        hwlens_counter_close(counter);
    }
}

/* 7 * PAGES faults are in a region. The last PAGES of them are in one that is left open too. */
static void nest_regions(void)
{
    begin("outer");
    fault(PAGES);
    begin("inner");
    fault((size_t)2 * PAGES);
    begin("overlapping");
    fault(PAGES);
    end("inner");
    end("outer");
    fault((size_t)2 * PAGES);
    end("overlapping");
    fault(PAGES);
    begin("left open");
    begin("inner");
    fault(PAGES);
    end("inner");
    fault(PAGES);
}

static void *work_by_number(void *number)
{
    char name[16];
    snprintf(name, sizeof(name), "worker%zu", *(size_t *)number);
    prctl(PR_SET_NAME, name);
    for (int turn = 0; turn < 10; turn++) {
        fault(*(size_t *)number * PAGES / 10);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

/* Worker N has N * PAGES faults, and this thread 5 * PAGES. They all end at once. */
static void run_workers(void)
{
    static size_t numbers[] = {1, 2, 3, 4};
    pthread_t workers[4];
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 4; i++)
        pthread_create(&workers[i], NULL, work_by_number, &numbers[i]);
    fault((size_t)5 * PAGES);
    for (int i = 0; i < 4; i++)
        pthread_join(workers[i], NULL);
}

/* As programs do for perf: the five bytes of the answer are read, whatever ends the command. */
static void command(int commands, int answers, const char *text, size_t size)
{
    char answer[5];
    if (write(commands, text, size) < 0 || read(answers, answer, 5) != 5 ||
        memcmp(answer, "ack\n", 5) != 0)
        exit(3);
}

/* 3 * PAGES faults are counted, and 4 * PAGES are not. */
static void control(const char *command_path, const char *answer_path)
{
    int commands = open(command_path, O_WRONLY), answers = open(answer_path, O_RDONLY);
    fault(PAGES);
    command(commands, answers, "enable\n", 7);
    fault(PAGES);
    command(commands, answers, "disable", 8);
    fault((size_t)2 * PAGES);
    command(commands, answers, "enable", 6);
    fault((size_t)2 * PAGES);
    command(commands, answers, "disable\n", 8);
    fault(PAGES);
}

/* 3 * PAGES page faults are counted, and 6 * PAGES minor faults. */
static void control_each(const char *command_path, const char *answer_path)
{
    static const char *const steps[] = {"enable page-faults:u\n", "enable minor-faults:u\n",
                                        "disable page-faults:u", "disable minor-faults:u\n"};
    int commands = open(command_path, O_WRONLY), answers = open(answer_path, O_RDONLY);
    static const size_t pages[] = {1, 2, 4, 1};
    for (size_t at = 0; at < 4; at++) {
        command(commands, answers, steps[at], strlen(steps[at]));
        fault(pages[at] * PAGES);
    }
}

static void name(char *pages, size_t first, size_t count, const char *text)
{
    size_t page = (size_t)getpagesize();
    if (hwlens_name_memory(pages + first * page, count * page, text, NULL) != HWLENS_OK)
        exit(3);
}

/* Pages touched: outer 30, the part inside it 10, renamed 5, and in a child inherited 7. */
static void name_memory(const char *path, bool waits_for_input)
{
    char *pages = map_pages(100);
    name(pages, 0, 50, "outer");
    name(pages, 10, 10, "the part (inside) it");
    name(pages, 40, 10, NULL);
    name(pages, 60, 7, "inherited");
    if (waits_for_input && (puts("named") < 0 || fflush(stdout) != 0 || getchar() < 0))
        exit(3);
    struct hwlens_sampler_options options = {sizeof(options), path, "page-faults"};
    struct hwlens_sampler *sampler = path ? hwlens_sampler_start(&options, NULL) : NULL;
    touch(pages, 0, 50);
    madvise(pages, 5 * (size_t)getpagesize(), MADV_DONTNEED);
    name(pages, 0, 5, "renamed");
    touch(pages, 0, 5);
    if (fork() == 0) {
        touch(pages, 60, 7);
        _exit(0);
    }
    wait(NULL);
    if (path && hwlens_sampler_stop(sampler, NULL) != HWLENS_OK)
        exit(3);
}

static size_t count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    size_t count = 0;
    for (char line[512]; fgets(line, sizeof(line), maps);)
        count += strstr(line, "/memfd:") != NULL;
    fclose(maps);
    return count;
}

/* Prints how many ranges could be named, the mappings left once they are cleared, and the error. */
static void name_too_much(void)
{
    char *pages = map_pages(100);
    struct hwlens_error error;
    size_t count = 0;
    while (hwlens_name_memory(pages + count, 1, "byte", &error) == HWLENS_OK)
        count++;
    if (hwlens_name_memory(pages, 1, "another", NULL) != HWLENS_OK)
        exit(3);
    name(pages, 0, 100, NULL);
    printf("%zu %zu %s\n", count, count_mappings(), error.message);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "regions") == 0)
        count_regions(argv[2]);
    else if (argc == 2 && strcmp(argv[1], "nested") == 0)
        nest_regions();
    else if (argc == 2 && strcmp(argv[1], "workers") == 0)
        run_workers();
    else if (argc == 4 && strcmp(argv[1], "control") == 0)
        control(argv[2], argv[3]);
    else if (argc == 4 && strcmp(argv[1], "control-each") == 0)
        control_each(argv[2], argv[3]);
    else if (argc >= 2 && strcmp(argv[1], "names") == 0)
        name_memory(argv[2], false);
    else if (argc == 2 && strcmp(argv[1], "names-and-wait") == 0)
        name_memory(NULL, true);
    else if (argc == 2 && strcmp(argv[1], "too-many-names") == 0)
        name_too_much();
    else
        return 2;
    fflush(stdout);
    _exit(0);
}
