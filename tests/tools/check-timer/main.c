/*
 * Checks the timer's decoder against the processor. It steps a program, makes a sample after each
 * instruction, and compares the decoded instruction and address with those of the real access.
 *
 * Usage: check-timer BURST COMMAND...   steps BURST instructions every millisecond; all if it is 0.
 * Prints counts as JSON, and wrong addresses on standard error.
 */
#include <stdio.h>

#include "record/timer/timer.h"

#define UNAVAILABLE_STATUS 77

#if defined(HL_HAVE_ZYDIS) && defined(__x86_64__)

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "perfdata/encode.h"
#include "record/timer/thread_base.h"
#include "truth.h"

enum { MOST_REPORTS = 20, RECENT = 12 };

struct tally {
    uint64_t steps, accesses;    /* the second: steps that touched memory and did not jump */
    uint64_t right[2], wrong[2]; /* certain, less certain */
    uint64_t recomputed, object_only;
};

struct trace {
    pid_t pid;
    struct hl_live_processes processes;
    struct hl_timer_decoder *decoder;
    struct tally tally;
};

static void note_mapping(struct trace *trace, const struct hl_mmap_record *mmap)
{
    struct hl_packer out = {0};
    struct hl_record record;
    struct hl_sample_layout layout = {0};
    if (hl_mmap_encode(&out, HL_RECORD_MMAP2, mmap, &(struct hl_record_origin){&layout}) &&
        hl_record_at((const uint8_t *)out.bytes.data, out.bytes.size, false, &record))
        hl_live_processes_note(&trace->processes, &record);
    hl_buffer_free(&out.bytes);
}

static void note_mappings(struct trace *trace)
{
    char line[4096];
    snprintf(line, sizeof(line), "/proc/%d/maps", trace->pid);
    FILE *maps = fopen(line, "r");
    while (maps && fgets(line, sizeof(line), maps)) {
        struct hl_mmap_record mmap = {.pid = (uint32_t)trace->pid};
        char *next = line;
        line[strcspn(line, "\n")] = '\0';
        mmap.start = strtoull(next, &next, 16);
        mmap.length = strtoull(next + 1, &next, 16) - mmap.start;
        mmap.protection = next[3] == 'x' ? HL_PROTECTION_EXECUTE : 0;
        mmap.file_offset = strtoull(next + strlen(" r-xp"), &next, 16);
        mmap.inode = strtoull(next + 1 + strcspn(next + 1, " "), &next, 10);
        next += strspn(next, " ");
        mmap.path = *next ? next : "//anon";
        note_mapping(trace, &mmap);
    }
    if (maps)
        fclose(maps);
}

static struct hl_timer_access decode(struct trace *trace, const struct user_regs_struct *from)
{
    const uint64_t values[] = {from->rax, from->rbx, from->rcx, from->rdx,    from->rsi, from->rdi,
                               from->rbp, from->rsp, from->rip, from->eflags, from->r8,  from->r9,
                               from->r10, from->r11, from->r12, from->r13,    from->r14, from->r15};
    struct hl_sample sample = {
        .misc = HL_MODE_USER,
        .pid = (uint32_t)trace->pid,
        .tid = (uint32_t)trace->pid,
        .user_registers = {HL_ABI_64, hl_timer_register_mask(),
                           hl_words_of(values, HL_COUNT(values))},
    };
    return hl_timer_decode(trace->decoder, &sample);
}

static struct truth truth_at(const struct trace *trace, const struct user_regs_struct *registers)
{
    uint64_t code[2] = {0};
    for (size_t i = 0; i < HL_COUNT(code); i++)
        hl_read_thread_memory((uint32_t)trace->pid, registers->rip + i * sizeof(code[0]), &code[i],
                              sizeof(code[i]));
    return truth_of(code, sizeof(code), registers);
}

/* The latest instruction that touched memory, or the oldest one known. */
static const struct truth *last_access(const struct truth recent[RECENT])
{
    size_t back = 1;
    while (back + 1 < RECENT && recent[back].count == 0)
        back++;
    return &recent[back];
}

/* `recent` holds the next instruction, then those that ran, latest first. */
static void judge(struct trace *trace, const struct user_regs_struct *registers,
                  const struct truth recent[RECENT], bool jumped)
{
    struct hl_timer_access access = decode(trace, registers);
    struct tally *tally = &trace->tally;
    tally->steps++;
    tally->accesses += recent[1].count > 0 && !jumped;
    tally->object_only += access.outcome == HL_TIMER_OBJECT_ONLY;
    if (!access.has_access_ip)
        return;

    /* The access that it names must be the one that is running, or the last that ran. */
    uint64_t access_ip = registers->rip - (uint64_t)(int64_t)access.access_distance;
    const struct truth *made =
        recent[0].is_repeated && access_ip == recent[0].ip ? &recent[0] : last_access(recent);
    bool less_certain = access.flags & HL_TIMER_LESS_CERTAIN;
    bool right = made->ip == access_ip &&
                 (access.outcome != HL_TIMER_ADDRESS || truth_has(made, access.address));
    (right ? tally->right : tally->wrong)[less_certain]++;
    tally->recomputed += right && access.flags & HL_TIMER_RECOMPUTED;
    if (!right && !less_certain && tally->wrong[0] <= MOST_REPORTS)
        fprintf(stderr, "wrong access to %#" PRIx64 " at %#llx: %s; %s; [%s]\n", access.address,
                registers->rip, recent[2].text, recent[1].text, recent[0].text);
}

/* False once the program has ended. */
static bool wait_for_stop(const struct trace *trace)
{
    int status;
    return waitpid(trace->pid, &status, 0) == trace->pid && WIFSTOPPED(status);
}

static bool step_through(struct trace *trace, uint64_t count)
{
    struct truth recent[RECENT] = {0};
    struct user_regs_struct registers = {0};
    note_mappings(trace);
    for (uint64_t step = 0; step < count; step++) {
        uint64_t last_ip = registers.rip;
        ptrace(PTRACE_GETREGS, trace->pid, NULL, &registers);
        memmove(recent + 1, recent, (RECENT - 1) * sizeof(recent[0]));
        recent[0] = truth_at(trace, &registers);
        if (strcmp(recent[1].text, "syscall") == 0)
            note_mappings(trace);
        if (step >= RECENT)
            judge(trace, &registers, recent, registers.rip - last_ip > 15);
        if (ptrace(PTRACE_SINGLESTEP, trace->pid, NULL, NULL) != 0 || !wait_for_stop(trace))
            return false;
    }
    return true;
}

static bool run_freely(const struct trace *trace)
{
    ptrace(PTRACE_CONT, trace->pid, NULL, NULL);
    usleep(1000);
    kill(trace->pid, SIGTRAP);
    return wait_for_stop(trace);
}

static bool launch(struct trace *trace, char **command)
{
    trace->pid = fork();
    if (trace->pid == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
            execvp(command[0], command);
        _exit(1);
    }
    return trace->pid > 0 && wait_for_stop(trace);
}

int main(int argc, char **argv)
{
    struct hl_error error;
    struct trace trace = {.processes = hl_live_processes_make()};
    trace.decoder = hl_timer_decoder_new(&trace.processes, &error);
    if (argc < 3 || !trace.decoder || !launch(&trace, argv + 2)) {
        fprintf(stderr, "check-timer: cannot trace the command\n");
        hl_timer_decoder_free(trace.decoder);
        return UNAVAILABLE_STATUS;
    }
    uint64_t burst = strtoull(argv[1], NULL, 10);
    while (step_through(&trace, burst ? burst : UINT64_MAX) && run_freely(&trace))
        continue;

    const struct tally *tally = &trace.tally;
    printf("{\"steps\": %" PRIu64 ", \"accesses\": %" PRIu64 ", \"right\": %" PRIu64
           ", \"wrong\": %" PRIu64 ", \"less_certain_right\": %" PRIu64
           ", \"less_certain_wrong\": %" PRIu64 ", \"recomputed\": %" PRIu64
           ", \"object_only\": %" PRIu64 "}\n",
           tally->steps, tally->accesses, tally->right[0], tally->wrong[0], tally->right[1],
           tally->wrong[1], tally->recomputed, tally->object_only);
    hl_timer_decoder_free(trace.decoder);
    hl_live_processes_free(&trace.processes);
    return 0;
}

#else

int main(void)
{
    fprintf(stderr, "check-timer: needs x86-64 and Zydis\n");
    return UNAVAILABLE_STATUS;
}

#endif
