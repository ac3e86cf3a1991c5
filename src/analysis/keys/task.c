#include "analysis/keys/task.h"

static struct hl_key_value id_or_missing(uint32_t id)
{
    return hl_key_number(id == UINT32_MAX ? HL_NO_NUMBER : id);
}

static struct hl_key_value comm_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    return hl_key_name(access->comm);
}

static struct hl_key_value pid_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    return id_or_missing(access->pid);
}

static struct hl_key_value tid_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    return id_or_missing(access->tid);
}

static struct hl_key_value cpu_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    return id_or_missing(access->cpu);
}

static struct hl_key_value node_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_features *features = &resolver->session->recording->features;
    return id_or_missing((uint32_t)hl_features_cpu(features, access->cpu).node);
}

static struct hl_key_value socket_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_features *features = &resolver->session->recording->features;
    return id_or_missing((uint32_t)hl_features_cpu(features, access->cpu).socket);
}

static struct hl_key_value time_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    if (access->time == HL_NO_TIME)
        return hl_key_number(HL_NO_NUMBER);
    return hl_key_number(access->time - access->time % resolver->session->time_quantum);
}

const struct hl_key hl_comm_key = {"comm", "Command", HL_KEY_LABEL,
                                   0,      comm_of,   .help = "the thread's name"};
const struct hl_key hl_pid_key = {"pid",
                                  "Process",
                                  HL_KEY_NUMBER,
                                  0,
                                  pid_of,
                                  .missing = "no process ID was recorded",
                                  .takes_folded = true,
                                  .help = "the process"};
const struct hl_key hl_tid_key = {"tid",
                                  "Thread",
                                  HL_KEY_NUMBER,
                                  0,
                                  tid_of,
                                  .missing = "no thread ID was recorded",
                                  .help = "the thread"};
const struct hl_key hl_cpu_key = {
    "cpu", "CPU", HL_KEY_NUMBER, 0, cpu_of, .missing = "no CPU was recorded", .help = "the CPU"};
const struct hl_key hl_node_key = {"node",
                                   "Node",
                                   HL_KEY_NUMBER,
                                   0,
                                   node_of,
                                   .missing = "no CPU, or no NUMA topology, was recorded",
                                   .help = "the CPU's NUMA node"};
const struct hl_key hl_socket_key = {"socket",
                                     "Socket",
                                     HL_KEY_NUMBER,
                                     0,
                                     socket_of,
                                     .missing = "no CPU, or no CPU topology, was recorded",
                                     .help = "the CPU's socket"};
const struct hl_key hl_time_key = {"time",
                                   "Time",
                                   HL_KEY_TIME,
                                   0,
                                   time_of,
                                   .missing = "no time was recorded",
                                   .help = "the time, in steps of --time-quantum"};
