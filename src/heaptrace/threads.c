/* The start of the program, of each thread and of each forked child. */
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include "heaptrace/next.h"
#include "heaptrace/writer.h"

enum { MOST_THREAD_LOCAL_BLOCKS = 64, MOST_THREADS_STARTING = 1024 };

/*
 * The modules loaded at the start have their thread-local data at the same distance from every
 * thread's handle. Asking the dynamic linker each time would take a lock that fork can leave held.
 */
static struct thread_local_block {
    uintptr_t distance;
    size_t size;
    uintptr_t module; /* an address inside it */
} thread_local_blocks[MOST_THREAD_LOCAL_BLOCKS];
static _Atomic size_t thread_local_count;

/* Not from malloc: that would move the program's own blocks, and with them any false sharing. */
static struct thread_start {
    _Atomic bool taken;
    void *(*routine)(void *);
    void *argument;
    size_t stack_size;
} starts[MOST_THREADS_STARTING];

static _Thread_local struct {
    uint64_t stamp;
    pid_t parent;
} forking;

static int note_thread_local_block(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size, (void)context;
    struct thread_local_block block = {(uintptr_t)module->dlpi_tls_data -
                                       (uintptr_t)pthread_self()};
    for (size_t index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type == PT_TLS)
            block.size = segment->p_memsz;
        else if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            block.module = module->dlpi_addr + segment->p_vaddr + 1;
    }
    if (module->dlpi_tls_data && block.size > 0) {
        thread_local_blocks[thread_local_count] = block;
        thread_local_count++;
    }
    return thread_local_count == MOST_THREAD_LOCAL_BLOCKS;
}

/* glibc keeps a thread's handle at the top of its stack. */
static void log_thread(size_t stack_size)
{
    uintptr_t handle = (uintptr_t)pthread_self();
    if (stack_size > 0)
        hl_tracker_log(HL_LOG_STACK, hl_tracker_stamp(), handle - stack_size, stack_size, 0);
    for (size_t index = 0; index < thread_local_count; index++) {
        const struct thread_local_block *block = &thread_local_blocks[index];
        hl_tracker_log(HL_LOG_THREAD_LOCAL, hl_tracker_stamp(), handle + block->distance,
                       block->size, block->module);
    }
}

static void *run_thread(void *argument)
{
    struct thread_start *start = argument;
    void *(*routine)(void *) = start->routine;
    argument = start->argument;
    log_thread(start->stack_size);
    start->taken = false;
    return routine(argument);
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    size_t size = 0;
    pthread_attr_t defaults;
    if (attributes) {
        pthread_attr_getstacksize(attributes, &size);
    } else if (pthread_attr_init(&defaults) == 0) {
        pthread_attr_getstacksize(&defaults, &size);
        pthread_attr_destroy(&defaults);
    }
    return size;
}

static struct thread_start *take_start(void)
{
    for (size_t index = 0; index < MOST_THREADS_STARTING; index++) {
        if (!atomic_exchange(&starts[index].taken, true))
            return &starts[index];
    }
    return NULL;
}

HL_INTERPOSE int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
                                void *(*start_routine)(void *), void *arg)
{
    __typeof__(&pthread_create) next = HL_NEXT(pthread_create);
    struct thread_start *start = hl_tracker_is_on() ? take_start() : NULL;
    if (!start)
        return next(newthread, attr, start_routine, arg);
    start->routine = start_routine;
    start->argument = arg;
    start->stack_size = stack_size_of(attr);
    int failure = next(newthread, attr, run_thread, start);
    if (failure)
        start->taken = false;
    return failure;
}

static void before_fork(void)
{
    forking.stamp = hl_tracker_stamp();
    forking.parent = getpid();
}

static void in_forked_child(void)
{
    hl_tracker_forked();
    if (hl_tracker_is_on())
        hl_tracker_log(HL_LOG_FORK, forking.stamp, (uintptr_t)forking.parent, 0, 0);
}

__attribute__((constructor)) static void start_tracking(void)
{
    if (!hl_tracker_is_on())
        return;
    pthread_atfork(before_fork, NULL, in_forked_child);
    dl_iterate_phdr(note_thread_local_block, NULL);
    log_thread(0);
}
