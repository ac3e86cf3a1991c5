/* Which memory was touched. */
#include <inttypes.h>

#include "analysis/key_values.h"

static struct hl_key_value no_address(struct hl_resolver *resolver)
{
    return hl_key_label(hl_label_text(&resolver->labeler, HL_NO_ADDRESS_NAME));
}

struct hl_key_value hl_key_data_symbol(struct hl_resolver *resolver, const struct hl_access *access)
{
    if (access->data.name)
        return hl_key_of_place(&access->data);
    return access->address ? hl_key_number(access->address) : no_address(resolver);
}

struct hl_key_value hl_key_data_dso(struct hl_resolver *resolver, const struct hl_access *access)
{
    return hl_mapping_label(resolver, access->data.mapping);
}

struct hl_key_value hl_key_cache_line(struct hl_resolver *resolver, const struct hl_access *access)
{
    if (hl_access_exact_address(access) == 0)
        return hl_key_number(HL_NO_NUMBER);
    struct hl_memory_identity memory = hl_access_memory(access);
    uint64_t line_size = resolver->session->line_size;
    return (struct hl_key_value){memory.owner, memory.position & ~(line_size - 1)};
}

struct hl_key_value hl_key_physical_address(struct hl_resolver *resolver,
                                            const struct hl_access *access)
{
    (void)resolver;
    return hl_key_number(access->physical_address ? access->physical_address : HL_NO_NUMBER);
}

static void describe_page_size(struct hl_buffer *out, const void *subject, uint64_t size)
{
    (void)subject;
    const char *unit = "BKMG";
    for (; size >= 1024 && size % 1024 == 0 && unit[1]; size /= 1024)
        unit++;
    if (size == 0)
        hl_buffer_add_text(out, "N/A");
    else
        hl_buffer_format(out, "%" PRIu64 "%c", size, *unit);
}

struct hl_key_value hl_key_page_size(struct hl_resolver *resolver, const struct hl_access *access)
{
    return hl_key_label(hl_label(&resolver->labeler, describe_page_size, NULL, access->page_size));
}

struct hl_key_value hl_key_data_node(struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_features *features = &resolver->session->recording->features;
    int32_t node = access->physical_address
                       ? hl_features_node_of_address(features, access->physical_address)
                       : HL_NOT_RECORDED;
    return hl_key_number(node == HL_NOT_RECORDED ? HL_NO_NUMBER : (uint64_t)node);
}
