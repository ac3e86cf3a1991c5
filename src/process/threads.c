#include "process/threads.h"

#define IDLE_TID 0
#define IDLE_NAME "swapper"

/* A stretch of one thread ID's life. It lasts until the next one begins. */
struct phase {
    uint32_t moment;
    uint32_t pid;
    const char *name;
    struct hl_space *space;
};

struct phases HL_ARRAY_OF(struct phase);

struct hl_space *hl_threads_new_space(struct hl_threads *threads, uint32_t pid)
{
    struct hl_space *space = hl_arena_alloc(&threads->arena, 1, sizeof(*space));
    if (!space || !hl_array_push(&threads->spaces, space))
        return NULL;
    space->index = (uint32_t)threads->spaces.count - 1;
    space->pid = pid;
    return space;
}

static struct phases *phases_of(const struct hl_threads *threads, uint32_t tid)
{
    struct phases *phases = hl_map_find(&threads->by_tid, &(uint64_t){tid});
    return phases && phases->count > 0 ? phases : NULL;
}

static struct phase *begin_phase(struct hl_threads *threads, uint32_t tid, struct phase phase)
{
    struct phases *phases = hl_map_insert(&threads->by_tid, &(uint64_t){tid}, NULL);
    if (!phases || !phase.space || !hl_array_push(phases, phase))
        return NULL;
    return &phases->items[phases->count - 1];
}

static struct phase *latest_phase(const struct hl_threads *threads, uint32_t tid)
{
    struct phases *phases = phases_of(threads, tid);
    return phases ? &phases->items[phases->count - 1] : NULL;
}

/* A thread that is first met in passing is taken to have been there from the start. */
static struct phase *meet_leader(struct hl_threads *threads, uint32_t pid)
{
    struct phase *phase = latest_phase(threads, pid);
    if (phase)
        return phase;
    return begin_phase(threads, pid,
                       (struct phase){.pid = pid, .space = hl_threads_new_space(threads, pid)});
}

static struct phase *meet_thread(struct hl_threads *threads, uint32_t pid, uint32_t tid)
{
    struct phase *phase = latest_phase(threads, tid);
    if (phase)
        return phase;
    struct phase *leader = meet_leader(threads, pid);
    if (!leader || pid == tid)
        return leader;
    return begin_phase(threads, tid, (struct phase){.pid = pid, .space = leader->space});
}

struct hl_space *hl_threads_space(struct hl_threads *threads, uint32_t pid, uint32_t tid)
{
    struct phase *phase = meet_thread(threads, pid, tid);
    if (phase && phase->pid != pid)
        phase = meet_leader(threads, pid);
    return phase ? phase->space : NULL;
}

bool hl_threads_rename(struct hl_threads *threads, uint32_t pid, uint32_t tid, const char *name,
                       uint32_t moment)
{
    struct phase *phase = meet_thread(threads, pid, tid);
    if (!phase)
        return false;
    if (phase->pid != pid) /* the ID has a new holder, whose fork was lost */
        return begin_phase(threads, tid,
                           (struct phase){moment, pid, name, hl_threads_space(threads, pid, tid)});
    if (!phase->name) { /* a first name is the best guess for the time before it, too */
        phase->name = name;
        return true;
    }
    return phase->name == name ||
           begin_phase(threads, tid, (struct phase){moment, pid, name, phase->space});
}

bool hl_threads_exec(struct hl_threads *threads, uint32_t pid, const char *name, uint32_t moment)
{
    return hl_threads_rename(threads, pid, pid, name, moment) &&
           begin_phase(threads, pid,
                       (struct phase){moment, pid, name, hl_threads_new_space(threads, pid)});
}

static void link_to_parent(struct hl_space *child, const struct hl_space *parent, uint32_t moment)
{
    /* Skipping ancestors that mapped nothing keeps chains of forks short. */
    bool skip = parent->layers.count == 0;
    child->parent = skip ? parent->parent : parent;
    child->fork_moment = skip ? parent->fork_moment : moment;
}

static bool inherit(struct hl_threads *threads, struct hl_space *child,
                    const struct hl_space *parent, uint32_t moment)
{
    link_to_parent(child, parent, moment);
    child->movable = parent->movable;
    if (!parent->names)
        return true;
    child->names = hl_threads_new_space(threads, child->pid);
    if (child->names)
        link_to_parent(child->names, parent->names, moment);
    return child->names != NULL;
}

bool hl_threads_fork(struct hl_threads *threads, const struct hl_change *fork, uint32_t moment)
{
    const struct phase *parent = meet_thread(threads, fork->parent_pid, fork->parent_tid);
    if (!parent)
        return false;
    /* If the IDs disagree, the record of the real parent's birth was lost. */
    struct phase child = {moment, fork->pid, parent->pid == fork->parent_pid ? parent->name : NULL,
                          NULL};
    struct hl_space *inherited = hl_threads_space(threads, fork->parent_pid, fork->parent_tid);
    if (!inherited)
        return false;

    if (fork->pid != fork->tid) {
        const struct phase *leader = meet_leader(threads, fork->pid);
        child.space = leader ? leader->space : NULL;
    } else {
        child.space = hl_threads_new_space(threads, fork->pid);
        if (child.space && !fork->already_running &&
            !inherit(threads, child.space, inherited, moment))
            return false;
    }
    return begin_phase(threads, fork->tid, child);
}

/* The phase at a moment, or NULL before the first. Narrows the validity to match. */
static const struct phase *phase_at(const struct hl_threads *threads, uint32_t tid, uint32_t moment,
                                    struct hl_validity *validity)
{
    const struct phases *phases = phases_of(threads, tid);
    if (!phases)
        return NULL;
    size_t low = hl_partition_point(i, phases->count, phases->items[i].moment <= moment);
    struct hl_validity own = {low > 0 ? phases->items[low - 1].moment : 0,
                              low < phases->count ? phases->items[low].moment : HL_FOREVER};
    *validity = hl_validity_overlap(*validity, own);
    return low > 0 ? &phases->items[low - 1] : NULL;
}

struct hl_thread hl_threads_find(const struct hl_threads *threads, uint32_t pid, uint32_t tid,
                                 uint32_t moment)
{
    struct hl_thread thread = {pid, tid, NULL, threads->nowhere, HL_ALWAYS};
    const struct phase *phase = phase_at(threads, tid, moment, &thread.validity);
    if (phase && (phase->pid == pid || pid == HL_NO_TASK)) {
        thread.name = phase->name;
        thread.space = phase->space;
    } else if ((phase = phase_at(threads, pid, moment, &thread.validity))) {
        thread.space = phase->space;
    }
    return thread;
}

bool hl_threads_init(struct hl_threads *threads)
{
    *threads = (struct hl_threads){.by_tid = hl_map_make(1, sizeof(struct phases))};
    threads->nowhere = hl_threads_new_space(threads, HL_NO_TASK);
    return threads->nowhere && hl_threads_rename(threads, IDLE_TID, IDLE_TID, IDLE_NAME, 0);
}

void hl_threads_free(struct hl_threads *threads)
{
    for (size_t i = 0; i < threads->by_tid.count; i++)
        hl_array_free((struct phases *)hl_map_value_at(&threads->by_tid, i));
    for (size_t i = 0; i < threads->spaces.count; i++)
        hl_space_free(threads->spaces.items[i]);
    hl_map_free(&threads->by_tid);
    hl_array_free(&threads->spaces);
    hl_arena_free(&threads->arena);
}
