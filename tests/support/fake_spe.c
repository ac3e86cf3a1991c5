#include "support/fake_spe.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "sample/encode.h"
#include "support/test.h"

enum { TS_ENABLE = 0, PA_ENABLE = 1, PCT_ENABLE = 2, LOAD_FILTER = 33, STORE_FILTER = 34 };
enum { ALIGNMENT = 64, FIRST_TICK = 123456789 };

static bool has_term(const struct hl_perf_attr *attr, unsigned bit)
{
    return attr->config >> bit & 1;
}

static int judge(struct fake_machine *fake, const struct fake_event *event)
{
    const struct fake_spe *spe = fake->context;
    const struct hl_perf_attr *attr = &event->attr;
    if (!spe->is_privileged && (!attr->exclude_kernel || event->attachment.pid == -1 ||
                                attr->sample_type & PERF_SAMPLE_PHYS_ADDR))
        return EACCES;
    if (attr->type != FAKE_SPE_TYPE)
        return 0;
    if (event->attachment.cpu == FAKE_SPE_CPUS - 1)
        return ENOENT;
    if (attr->exclude_idle)
        return EOPNOTSUPP;
    if (attr->freq)
        return EINVAL;
    if (!spe->is_privileged && (has_term(attr, PA_ENABLE) || has_term(attr, PCT_ENABLE)))
        return EACCES;
    return spe->is_in_use ? EBUSY : 0;
}

static struct hl_tick_reading read_ticks(struct fake_machine *fake)
{
    const struct fake_spe *spe = fake->context;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    uint64_t time =
        spe->has_real_clock ? (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec : fake->now;
    return (struct hl_tick_reading){FIRST_TICK + time / FAKE_SPE_NANOSECONDS_PER_TICK, time};
}

static struct fake_event *find_event(const struct fake_spe *spe, int cpu, uint32_t type)
{
    for (size_t at = 0; at < spe->fake->events.count; at++) {
        struct fake_event *event = &spe->fake->events.items[at];
        if (event->open && event->attachment.cpu == cpu && event->attr.type == type)
            return event;
    }
    return NULL;
}

void fake_spe_put(struct fake_spe *spe, int cpu, const struct hl_buffer *records)
{
    struct fake_event *owner = find_event(spe, cpu, PERF_TYPE_SOFTWARE);
    owner = owner->mapping ? owner : fake_event_of(spe->fake, owner->output);
    struct perf_event_mmap_page *control = owner->mapping;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), capacity = owner->mapping_size - page;
    assert_true(control->data_head + records->size - control->data_tail <= capacity);
    for (size_t at = 0; at < records->size; at++)
        ((char *)owner->mapping)[page + (control->data_head + at) % capacity] = records->data[at];
    control->data_head += records->size;
}

static void put_record(struct fake_spe *spe, const struct fake_event *event, uint32_t type,
                       uint16_t misc, const void *body, size_t size)
{
    int cpu = event->attachment.cpu;
    struct hl_sample_layout layout = hl_sample_layout_of(&event->attr, false);
    struct hl_packer out = {0};
    size_t start = hl_record_begin(&out, type, misc);
    hl_put_bytes(&out, body, size);
    hl_sample_id_encode(&out, &layout,
                        &(struct hl_sample_id){spe->cpus[cpu].pid, spe->cpus[cpu].tid,
                                               read_ticks(spe->fake).time,
                                               (uint64_t)event->descriptor, .cpu = (uint32_t)cpu});
    hl_record_end(&out, start);
    fake_spe_put(spe, cpu, &out.bytes);
    hl_buffer_free(&out.bytes);
}

/* The next stretch starts aligned, after zeros for which no record is written. */
static void hand_over(struct fake_spe *spe, const struct fake_event *event, uint64_t flags)
{
    struct fake_spe_cpu *cpu = &spe->cpus[event->attachment.cpu];
    struct perf_event_mmap_page *control = event->mapping;
    flags |= cpu->has_collided ? PERF_AUX_FLAG_COLLISION : 0;
    cpu->has_collided = false;
    uint64_t body[] = {control->aux_head, cpu->written - control->aux_head, flags};
    if (body[1] > 0 || flags)
        put_record(spe, event, PERF_RECORD_AUX, 0, body, sizeof(body));
    for (; cpu->written % ALIGNMENT != 0; cpu->written++)
        ((char *)event->aux)[cpu->written % event->aux_size] = 0;
    control->aux_head = cpu->written;
}

/* The kernel disables an event from an interrupt of its own, which a quick recorder overtakes. */
static void before_control(struct fake_machine *fake, struct fake_event *event,
                           unsigned long request)
{
    struct fake_spe *spe = fake->context;
    struct fake_spe_cpu *cpu = &spe->cpus[event->attachment.cpu];
    if (event->aux && request == PERF_EVENT_IOC_DISABLE) {
        hand_over(spe, event, 0);
        spe->disablings++;
        usleep(spe->disabling_microseconds);
    } else if (event->aux && request == PERF_EVENT_IOC_ENABLE) {
        cpu->is_disabled = cpu->will_be_disabled;
        cpu->will_be_disabled = false;
    }
}

void fake_spe_init(struct fake_spe *spe, bool is_privileged)
{
    *spe = (struct fake_spe){fake_machine_new(), is_privileged};
    struct fake_machine *fake = spe->fake;
    fake->context = spe;
    fake->judge = judge;
    fake->before_control = before_control;
    fake->read_ticks = read_ticks;
    fake->now = 1000000000;
    fake_cpus(fake, 1, FAKE_SPE_CPUS, 1);
    fake_file(fake, is_privileged ? "-1" : "2", "proc/sys/kernel/perf_event_paranoid");
    for (int cpu = 0; cpu < FAKE_SPE_CPUS; cpu++)
        fake_file(fake, "0x00000000413fd0c1",
                  "sys/devices/system/cpu/cpu%d/regs/identification/midr_el1", cpu);
    fake_pmu(fake, "arm_spe_0", FAKE_SPE_TYPE,
             "cpumask 0-2; caps/min_interval 1024; format/ts_enable config:0; "
             "format/pa_enable config:1; format/jitter config:16; format/load_filter config:33; "
             "format/store_filter config:34; format/min_latency config2:0-11");
}

void fake_spe_exec(struct fake_spe *spe)
{
    for (size_t at = 0; at < spe->fake->events.count; at++)
        spe->fake->events.items[at].enabled |= spe->fake->events.items[at].attr.enable_on_exec;
}

static void put_switch(struct fake_spe *spe, int cpu, uint16_t misc, uint32_t pid, uint32_t tid)
{
    const struct fake_event *tracking = find_event(spe, cpu, PERF_TYPE_SOFTWARE);
    if (!tracking->enabled || !tracking->attr.context_switch)
        return;
    if (tracking->attachment.pid == -1)
        put_record(spe, tracking, PERF_RECORD_SWITCH_CPU_WIDE, misc, (uint32_t[]){pid, tid}, 8);
    else if (spe->cpus[cpu].tid != 0)
        put_record(spe, tracking, PERF_RECORD_SWITCH, misc, "", 0);
}

void fake_spe_switch(struct fake_spe *spe, int number, uint32_t pid, uint32_t tid)
{
    struct fake_spe_cpu *cpu = &spe->cpus[number], old = *cpu;
    const struct fake_event *event = find_event(spe, number, FAKE_SPE_TYPE);
    put_switch(spe, number, PERF_RECORD_MISC_SWITCH_OUT, pid, tid);
    if (event && event->aux && event->attachment.pid != -1 && pid != old.pid)
        hand_over(spe, event, 0);
    cpu->pid = pid;
    cpu->tid = tid;
    put_switch(spe, number, 0, old.pid, old.tid);
}

static void put_packet(struct hl_packer *out, uint8_t header, uint64_t payload)
{
    hl_put_u8(out, header);
    for (unsigned byte = 0; byte < 1U << (header >> 4 & 3); byte++)
        hl_put_u8(out, (uint8_t)(payload >> 8 * byte));
}

static void put_packets(struct fake_spe *spe, const struct hl_perf_attr *attr,
                        struct fake_spe_access access, struct hl_packer *out)
{
    const uint64_t non_secure = UINT64_C(1) << 63;
    put_packet(out, 0xb0, access.ip | non_secure);
    put_packet(out, 0x49, access.is_store);
    put_packet(out, 0x52, 0x16);
    put_packet(out, 0x98, access.latency);
    put_packet(out, 0xb2, access.address);
    if (has_term(attr, PA_ENABLE))
        put_packet(out, 0xb3, (access.address & 0xffffff) | non_secure);
    if (!access.is_store)
        put_packet(out, 0x43, access.source);
    if (has_term(attr, TS_ENABLE) && !spe->has_no_timestamps)
        put_packet(out, 0x71, read_ticks(spe->fake).ticks);
    else
        hl_put_u8(out, 0x01);
}

static bool passes_filters(const struct hl_perf_attr *attr, struct fake_spe_access access)
{
    bool filters_kind = has_term(attr, LOAD_FILTER) || has_term(attr, STORE_FILTER);
    return access.latency >= attr->config2 &&
           (!filters_kind || has_term(attr, access.is_store ? STORE_FILTER : LOAD_FILTER));
}

/* What does not fit before the page of the tail is lost, which leaves a partial record. */
static bool write_record(struct fake_spe *spe, const struct fake_event *event,
                         const struct hl_buffer *packets)
{
    struct fake_spe_cpu *cpu = &spe->cpus[event->attachment.cpu];
    const struct perf_event_mmap_page *control = event->mapping;
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t limit = (control->aux_tail + event->aux_size - 1) / page * page;
    char *area = event->aux;
    while (cpu->written < limit && event->aux_size - cpu->written % event->aux_size < ALIGNMENT)
        area[cpu->written++ % event->aux_size] = 0;
    size_t size = (size_t)HL_MIN(packets->size, limit - HL_MIN(limit, cpu->written));
    memcpy(area + cpu->written % event->aux_size, packets->data, size);
    cpu->written += size;
    if (size < packets->size) {
        hand_over(spe, event, PERF_AUX_FLAG_TRUNCATED | (size > 0 ? PERF_AUX_FLAG_PARTIAL : 0));
        cpu->is_disabled = cpu->will_be_disabled = true;
        return false;
    }
    uint64_t watermark =
        event->attr.aux_watermark ? event->attr.aux_watermark : event->aux_size / 2;
    if (cpu->written - control->aux_head >= watermark)
        hand_over(spe, event, 0);
    return true;
}

bool fake_spe_sample(struct fake_spe *spe, int number, struct fake_spe_access access)
{
    struct fake_spe_cpu *cpu = &spe->cpus[number];
    const struct fake_event *event = find_event(spe, number, FAKE_SPE_TYPE);
    if (!event || !event->aux || !event->enabled || cpu->is_disabled ||
        !passes_filters(&event->attr, access))
        return false;
    if (!cpu->has_started)
        put_record(spe, event, PERF_RECORD_ITRACE_START, 0, (uint32_t[]){cpu->pid, cpu->tid}, 8);
    cpu->has_started = true;
    struct hl_packer packets = {0};
    put_packets(spe, &event->attr, access, &packets);
    bool is_whole = write_record(spe, event, &packets.bytes);
    hl_buffer_free(&packets.bytes);
    return is_whole;
}
