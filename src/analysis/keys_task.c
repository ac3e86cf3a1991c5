/* Who ran, and where. */
#include "analysis/key_values.h"

static struct hl_key_value id_or_missing(uint32_t id)
{
    return hl_key_number(id == UINT32_MAX ? HL_NO_NUMBER : id);
}

struct hl_key_value hl_key_comm(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    return hl_key_label(access->comm);
}

struct hl_key_value hl_key_pid(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    return id_or_missing(access->pid);
}

struct hl_key_value hl_key_tid(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    return id_or_missing(access->tid);
}

struct hl_key_value hl_key_cpu(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    return id_or_missing(access->cpu);
}

struct hl_key_value hl_key_node(struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_features *features = &resolver->session->recording->features;
    return id_or_missing((uint32_t)hl_features_cpu(features, access->cpu).node);
}
