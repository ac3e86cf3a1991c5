#include "record/timer/timer.h"

#include <string.h>
#include <sys/prctl.h>

#include "code/architectures.h"
#include "record/timer/binary.h"
#include "record/timer/jit.h"
#include "record/timer/page_map.h"
#include "record/timer/recent_faults.h"
#include "record/timer/thread_base.h"
#include "sample/call_chain.h"

/* A stray sample in start-up code is not worth a warning. */
#define SAMPLES_WORTH_A_WARNING 20

struct hl_timer_decoder {
    struct hl_live_processes *processes;
    struct hl_map binaries; /* by struct hl_live_file; NULL for one that cannot be decoded */
    struct hl_jit_code jit;
    struct hl_map failures; /* by path */
    struct hl_warnings warnings;
    struct hl_arena reasons;
    uint64_t decoded, overwritten; /* samples */
    uint64_t next_page_check;      /* a time */
    struct hl_page_map page_map;
    bool charges_faults;
    struct hl_recent_faults recent_faults;
    struct hl_calibration calibration;
    unsigned vector_bytes;
};

struct failure {
    const char *first_reason;
    uint64_t samples;
};

bool hl_timer_available(struct hl_error *error)
{
    const struct hl_architecture *host = hl_host_architecture();
    if (!host || !host->sampled)
        return hl_fail(error, HL_ERROR_UNSUPPORTED,
                       "timer sampling is unavailable: it does not work on this architecture yet");
    return host->decode ||
           hl_fail(error, HL_ERROR_UNSUPPORTED,
                   "timer sampling is unavailable: this hwlens was built without %s; "
                   "install it and build again",
                   host->decoder_library);
}

uint64_t hl_timer_register_mask(void)
{
    return hl_host_architecture()->sampled->mask;
}

struct hl_timer_decoder *hl_timer_decoder_new(struct hl_live_processes *processes,
                                              struct hl_error *error)
{
    if (!hl_timer_available(error))
        return NULL;
    /* The command loads the decoder's library on first use, and exits if it cannot. */
    hl_host_architecture()->outline((const uint8_t[4]){0}, 4, 0, &(struct hl_outline){0});
    struct hl_timer_decoder *decoder = calloc(1, sizeof(*decoder));
    if (!decoder) {
        hl_error_set_memory(error);
        return NULL;
    }
    decoder->processes = processes;
    decoder->binaries = hl_map_make(1, sizeof(struct hl_binary *));
    decoder->jit = hl_jit_code_make();
    decoder->failures = hl_map_make(1, sizeof(struct failure));
    /* The timer cannot sample it, and few programs change the length that they start with. */
    int vector_setting = prctl(PR_SVE_GET_VL, 0L, 0L, 0L, 0L);
    decoder->vector_bytes = vector_setting < 0 ? 0 : (unsigned)vector_setting & PR_SVE_VL_LEN_MASK;
    return decoder;
}

bool hl_timer_calibrate(struct hl_timer_decoder *decoder, struct hl_machine *machine)
{
    const struct hl_stalling_loop *loop = hl_host_stalling_loop();
    return !loop || hl_calibrate(&decoder->calibration, machine, loop);
}

const struct hl_calibration *hl_timer_calibration(const struct hl_timer_decoder *decoder)
{
    return &decoder->calibration;
}

bool hl_timer_sees_faults(void)
{
    return hl_samples_flags(hl_host_architecture()->sampled);
}

void hl_timer_note_fault(struct hl_timer_decoder *decoder, const struct hl_sample *fault)
{
    hl_recent_faults_add(&decoder->recent_faults, fault);
}

static bool read_registers(const struct hl_timer_decoder *decoder, const struct hl_sample *sample,
                           struct hl_timer_registers *registers)
{
    registers->read_memory = NULL;
    registers->stop = hl_calibrated_stop(&decoder->calibration, sample->cpu);
    registers->vector_bytes = decoder->vector_bytes;
    const struct hl_architecture *host = hl_host_architecture();
    registers->stack = sample->user_stack.data;
    registers->stack_size = (size_t)HL_MIN(sample->user_stack.size, sample->user_stack_used);
    if (!(sample->user_registers.abi & HL_ABI_64))
        return false;
    for (hl_register_set left = host->sampled->registers; left; left &= left - 1) {
        int number = __builtin_ctzll(left);
        if (!hl_sample_register(&sample->user_registers, host->sampled->perf_numbers[number],
                                &registers->values[number]))
            return false;
    }
    registers->stack_address = registers->values[host->stack_pointer];
    return true;
}

/* `reason` is NULL when it was given before. */
static void note_failure(struct hl_timer_decoder *decoder, const char *path, const char *reason)
{
    struct failure *failure = hl_map_insert(&decoder->failures, &(uint64_t){(uintptr_t)path}, NULL);
    if (!failure)
        return;
    if (!failure->first_reason && reason)
        failure->first_reason = hl_arena_string(&decoder->reasons, reason);
    if (++failure->samples == SAMPLES_WORTH_A_WARNING && failure->first_reason)
        hl_warn(&decoder->warnings, "some samples in %s have no data address: %s", path,
                failure->first_reason);
}

static struct hl_timer_site *find_site(struct hl_timer_decoder *decoder,
                                       struct hl_code_mapping *mapping,
                                       const struct hl_sample *sample, uint64_t ip,
                                       bool *is_unlisted)
{
    const struct hl_live_file *file = hl_live_file_of(decoder->processes, sample->pid, mapping);
    struct hl_error error;
    if (file->is_generated) {
        struct hl_timer_site *site = hl_jit_site(
            &decoder->jit, sample, (struct hl_code_range){mapping->start, mapping->length}, ip,
            is_unlisted, &error);
        if (!site)
            note_failure(decoder, mapping->mapped.path, error.message);
        return site;
    }

    bool is_new = false;
    struct hl_binary **binary =
        file->problem ? NULL
                      : hl_map_insert(&decoder->binaries, &(uint64_t){(uintptr_t)file}, &is_new);
    if (binary && is_new)
        *binary = hl_binary_open(file, &error);

    bool is_open = binary && *binary;
    struct hl_timer_site *site =
        is_open ? hl_binary_site(*binary, hl_code_file_offset(mapping, ip), &error) : NULL;
    if (!site)
        note_failure(decoder, mapping->mapped.path,
                     is_open || (binary && is_new) ? error.message : file->problem);
    return site;
}

/* 0 when it is not known. */
static uint64_t thread_base(struct hl_timer_decoder *decoder, const struct hl_code_mapping *mapping,
                            uint32_t tid, uint64_t ip)
{
    struct hl_live_thread *thread = hl_live_thread(decoder->processes, tid);
    if (!thread || thread->base)
        return thread ? thread->base : 0;

    /* A thread that could not be read is asked again ever more rarely. */
    uint64_t earlier = thread->times_wanted++;
    if (earlier & thread->times_wanted)
        return 0;

    /* The sampled code must still be there, or the base belongs to a later program. */
    uint64_t base;
    uint64_t code, stored;
    uint64_t aligned = ip - ip % sizeof(code);
    if (hl_read_thread_base(tid, &base) &&
        hl_read_thread_memory(tid, aligned, &code, sizeof(code)) &&
        hl_live_file_read(mapping->file, hl_code_file_offset(mapping, aligned), &stored,
                          sizeof(stored)) &&
        stored == code)
        thread->base = base;
    else if (thread->times_wanted > SAMPLES_WORTH_A_WARNING)
        hl_warn(&decoder->warnings, "thread-local accesses have no data address where the thread "
                                    "had ended, could not be read or does not use glibc");
    return thread->base;
}

/* A report takes the types in memcpy from its caller, and checks that this is one. */
static uint64_t foreign_return_address(struct hl_timer_decoder *decoder, uint32_t pid,
                                       const struct hl_code_mapping *own,
                                       const struct hl_timer_registers *registers)
{
    uint8_t link_register = hl_host_architecture()->sampled->link_register;
    uint64_t word = 0;
    if (link_register != HL_NO_REGISTER)
        word = registers->values[link_register];
    else if (registers->stack_size >= sizeof(word))
        memcpy(&word, registers->stack, sizeof(word));
    const struct hl_code_mapping *mapping = hl_live_mapping(decoder->processes, pid, word);
    return mapping && mapping != own ? word : 0;
}

static struct hl_timer_access decode_at(struct hl_timer_decoder *decoder,
                                        const struct hl_sample *sample,
                                        const struct hl_timer_registers *registers, bool in_fault)
{
    uint64_t ip = registers->values[HL_REGISTER_IP];
    struct hl_code_mapping *mapping = hl_live_mapping(decoder->processes, sample->pid, ip);
    bool is_unlisted = false;
    struct hl_timer_site *site =
        mapping ? find_site(decoder, mapping, sample, ip, &is_unlisted) : NULL;
    if (!site)
        return (struct hl_timer_access){.outcome = HL_TIMER_UNKNOWN_CODE};

    bool is_thread_local;
    struct hl_timer_access access = in_fault ? hl_site_fault(site, registers, &is_thread_local)
                                             : hl_site_access(site, registers, &is_thread_local);
    if (access.has_access_ip)
        access.return_address = foreign_return_address(decoder, sample->pid, mapping, registers);
    if (is_unlisted && !in_fault)
        access.flags |= HL_TIMER_UNLISTED_CODE | HL_TIMER_LESS_CERTAIN;
    if (is_thread_local && access.outcome <= HL_TIMER_OBJECT_ONLY) {
        uint64_t base = thread_base(decoder, mapping, sample->tid, ip);
        access.address = base ? access.address + base : 0;
        access.outcome = base ? access.outcome : HL_TIMER_UNSUPPORTED;
    }
    return access;
}

static void move_to_user(struct hl_sample *sample, uint64_t ip)
{
    size_t kernel_words = hl_chain_parts(sample->callchain).before_user.count;
    sample->misc = (uint16_t)(sample->misc - HL_MODE_KERNEL + HL_MODE_USER);
    sample->ip = ip;
    if (kernel_words > 0) {
        sample->callchain.bytes += kernel_words * sizeof(uint64_t);
        sample->callchain.count -= kernel_words;
    }
}

static struct hl_timer_access decode_in_kernel(struct hl_timer_decoder *decoder,
                                               struct hl_sample *sample)
{
    struct hl_timer_registers registers;
    if (decoder->charges_faults && read_registers(decoder, sample, &registers) &&
        (hl_was_interrupted(hl_host_architecture()->sampled, &registers) ||
         hl_faulted_lately(&decoder->recent_faults, sample, registers.values[HL_REGISTER_IP]))) {
        struct hl_timer_access access = decode_at(decoder, sample, &registers, true);
        if (access.outcome == HL_TIMER_ADDRESS) {
            move_to_user(sample, registers.values[HL_REGISTER_IP]);
            return access;
        }
    }
    return (struct hl_timer_access){.outcome = HL_TIMER_IN_KERNEL};
}

static void check_page_size(struct hl_timer_decoder *decoder, const struct hl_sample *sample,
                            struct hl_timer_access *access)
{
    enum { NANOSECONDS_BETWEEN_CHECKS = 4000000 };
    if (access->address == 0 || sample->time < decoder->next_page_check)
        return;
    decoder->next_page_check = sample->time + NANOSECONDS_BETWEEN_CHECKS;
    access->flags |=
        hl_page_size_flag(&decoder->page_map, sample->pid, sample->tid, access->address);
}

struct sampled_memory {
    struct hl_page_map *page_map;
    const struct hl_sample *sample;
};

/* A fault could load a file, or wake the program's userfaultfd handler. */
static bool read_resident_memory(void *context, uint64_t address, size_t size, uint64_t *value)
{
    const struct sampled_memory *memory = context;
    uint32_t tid = memory->sample->tid;
    *value = 0;
    return hl_is_resident(memory->page_map, memory->sample->pid, tid, address, size) &&
           hl_read_thread_memory(tid, address, value, size);
}

struct hl_timer_access hl_timer_decode(struct hl_timer_decoder *decoder, struct hl_sample *sample)
{
    struct hl_timer_registers registers;
    if (hl_cpu_mode_of(sample->misc) == HL_MODE_KERNEL)
        return decode_in_kernel(decoder, sample);
    if (hl_cpu_mode_of(sample->misc) != HL_MODE_USER ||
        !read_registers(decoder, sample, &registers))
        return (struct hl_timer_access){.outcome = HL_TIMER_NO_REGISTERS};

    struct sampled_memory memory = {&decoder->page_map, sample};
    registers.read_memory = read_resident_memory;
    registers.reader_context = &memory;
    struct hl_timer_access access = decode_at(decoder, sample, &registers, false);
    check_page_size(decoder, sample, &access);
    decoder->decoded += access.outcome != HL_TIMER_UNKNOWN_CODE;
    decoder->overwritten +=
        access.outcome == HL_TIMER_OVERWRITTEN && !(access.flags & HL_TIMER_SKIDDED);
    return access;
}

struct hl_timer_access hl_timer_decode_hit(struct hl_timer_decoder *decoder,
                                           const struct hl_sample *sample)
{
    struct hl_timer_registers registers;
    if (!read_registers(decoder, sample, &registers))
        return (struct hl_timer_access){.outcome = HL_TIMER_NO_REGISTERS};
    registers.stop =
        hl_host_architecture()->sampled->stops_after_access ? HL_STOPS_AFTER : HL_STOPS_ON;
    return decode_at(decoder, sample, &registers, false);
}

struct hl_timer_access hl_timer_describe_fault(struct hl_timer_decoder *decoder,
                                               const struct hl_sample *fault)
{
    struct hl_timer_access access = {.has_access_ip = true};
    struct hl_code_mapping *mapping = hl_live_mapping(decoder->processes, fault->pid, fault->ip);
    bool is_unlisted; /* the faulting instruction is known all the same */
    struct hl_timer_site *site =
        mapping ? find_site(decoder, mapping, fault, fault->ip, &is_unlisted) : NULL;
    bool is_fetch = fault->addr - fault->ip < HL_LONGEST_INSTRUCTION;
    if (is_fetch)
        access.has_access_ip = false;
    else if (site && hl_site_own_access(site))
        access = *hl_site_own_access(site);
    access.address = fault->addr;
    access.outcome = HL_TIMER_ADDRESS;
    access.flags = HL_TIMER_PAGE_FAULT | HL_TIMER_ESTIMATED;
    return access;
}

void hl_timer_charge_faults(struct hl_timer_decoder *decoder)
{
    decoder->charges_faults = true;
}

const struct hl_warnings *hl_timer_warnings(struct hl_timer_decoder *decoder)
{
    if (decoder->overwritten >= SAMPLES_WORTH_A_WARNING &&
        decoder->overwritten > decoder->decoded / 3)
        hl_warn(&decoder->warnings, "many loads overwrote their own address, as unoptimised code "
                                    "does; if it is, build it with -O1 or -O2 to get their data");
    return &decoder->warnings;
}

void hl_timer_decoder_free(struct hl_timer_decoder *decoder)
{
    if (!decoder)
        return;
    for (size_t i = 0; i < decoder->binaries.count; i++)
        hl_binary_close(*(struct hl_binary **)hl_map_value_at(&decoder->binaries, i));
    hl_map_free(&decoder->binaries);
    hl_page_map_close(&decoder->page_map);
    hl_jit_code_free(&decoder->jit);
    hl_calibration_free(&decoder->calibration);
    hl_map_free(&decoder->failures);
    hl_warnings_free(&decoder->warnings);
    hl_arena_free(&decoder->reasons);
    free(decoder);
}
