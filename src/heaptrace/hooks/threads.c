#include "heaptrace/hooks/threads.h"

#include "heaptrace/loader/libc.h"
#include "heaptrace/loader/redirect.h"
#include "heaptrace/stack/callers.h"
#include "heaptrace/writer.h"

enum {
    MOST_THREADS_STARTING = 1024,
    MAIN_STACK_SIZE = 64 << 20, /* the kernel maps nothing of its own accord within twice this */
    HANDLE_SIZE = 8192,         /* more than libc keeps at the top of a stack */
};

/* Not from malloc: that would move the program's own blocks, and with them any false sharing. */
static struct thread_start {
    _Atomic bool taken;
    void *(*routine)(void *);
    void *argument;
    size_t stack_size;
} starts[MOST_THREADS_STARTING];

static size_t thread_local_size;
static _Atomic bool has_started_a_thread;

/* The modules loaded at the start have their data at the same distance from every thread's handle.
 */
static int log_thread_local_block(struct dl_phdr_info *module, size_t info_size, void *context)
{
    (void)info_size, (void)context;
    size_t size = 0;
    uintptr_t code = 0;
    for (size_t index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type == PT_TLS)
            size = segment->p_memsz;
        else if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            code = module->dlpi_addr + segment->p_vaddr + 1;
    }
    thread_local_size += size;
    if (module->dlpi_tls_data && size > 0)
        hl_log(HL_LOG_THREAD_LOCAL, code, size,
               (uintptr_t)module->dlpi_tls_data - (uintptr_t)hl_libc.pthread_self());
    return 0;
}

void hl_threads_begin(uintptr_t stack_top)
{
    hl_own_stack = (struct hl_stack_bounds){stack_top - MAIN_STACK_SIZE, stack_top};
    hl_libc.dl_iterate_phdr(log_thread_local_block, NULL);
    hl_log(HL_LOG_THREAD, (uintptr_t)hl_libc.pthread_self(), 0, hl_own_tid());
}

bool hl_may_have_threads(void)
{
    return has_started_a_thread || (hl_libc.is_single_threaded && !*hl_libc.is_single_threaded);
}

/* libc keeps a thread's handle and thread-local data at the top of its stack. */
static void *run_thread(void *argument)
{
    struct thread_start *start = argument;
    void *(*routine)(void *) = start->routine;
    uintptr_t handle = (uintptr_t)hl_libc.pthread_self();
    hl_own_stack.low = handle - start->stack_size + thread_local_size + HANDLE_SIZE;
    hl_own_stack.high = (uintptr_t)__builtin_dwarf_cfa();
    hl_log(HL_LOG_THREAD, handle, start->stack_size, hl_own_tid());
    argument = start->argument;
    start->taken = false;
    return routine(argument);
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    size_t size = 0;
    pthread_attr_t defaults;
    if (hl_libc.pthread_attr_init && hl_libc.pthread_attr_getstacksize &&
        hl_libc.pthread_attr_init(&defaults) == 0)
        hl_libc.pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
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

HL_HOOK(HL_IN_LIBC, int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *attributes, void *(*routine)(void *),
         void *argument))
{
    has_started_a_thread = true;
    struct thread_start *start = hl_is_logging() ? take_start() : NULL;
    if (!start)
        return real_pthread_create(thread, attributes, routine, argument);
    start->routine = routine;
    start->argument = argument;
    start->stack_size = stack_size_of(attributes);
    int failure = real_pthread_create(thread, attributes, run_thread, start);
    if (failure)
        start->taken = false;
    return failure;
}
