#include "analysis/keys/address.h"

#include <inttypes.h>

static struct hl_key_value data_symbol_of(struct hl_resolver *resolver,
                                          const struct hl_access *access)
{
    return access->address ? hl_key_of_place(&access->data, access->address)
                           : hl_key_text(resolver, HL_NO_ADDRESS_NAME);
}

static struct hl_key_value data_dso_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    return hl_key_of_mapping(resolver, access->data.mapping);
}

static struct hl_key_value cache_line_of(struct hl_resolver *resolver,
                                         const struct hl_access *access)
{
    if (hl_access_exact_address(access) == 0)
        return hl_key_number(HL_NO_NUMBER);
    struct hl_memory_identity memory = hl_access_memory(access);
    uint64_t line_size = resolver->session->line_size;
    return (struct hl_key_value){memory.owner, memory.position & ~(line_size - 1)};
}

static struct hl_key_value physical_address_of(struct hl_resolver *resolver,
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

static struct hl_key_value page_size_of(struct hl_resolver *resolver,
                                        const struct hl_access *access)
{
    return hl_key_name(hl_label(&resolver->labeler, describe_page_size, NULL, access->page_size));
}

static struct hl_key_value code_page_size_of(struct hl_resolver *resolver,
                                             const struct hl_access *access)
{
    return hl_key_name(
        hl_label(&resolver->labeler, describe_page_size, NULL, access->code_page_size));
}

static struct hl_key_value data_node_of(struct hl_resolver *resolver,
                                        const struct hl_access *access)
{
    const struct hl_features *features = &resolver->session->recording->features;
    int32_t node = access->physical_address
                       ? hl_features_node_of_address(features, access->physical_address)
                       : HL_NOT_RECORDED;
    return hl_key_number(node == HL_NOT_RECORDED ? HL_NO_NUMBER : (uint64_t)node);
}

const struct hl_key hl_data_symbol_key = {
    "symbol_daddr", "Data symbol",  HL_KEY_LABEL_OR_ADDRESS,
    HL_NEED_DATA,   data_symbol_of, .help = "the symbol at the data address, or that address"};
const struct hl_key hl_data_dso_key = {"dso_daddr",  "Data object",
                                       HL_KEY_LABEL, HL_NEED_DATA_MAPPING,
                                       data_dso_of,  .help = "the mapping at the data address"};
const struct hl_key hl_cache_line_key = {"dcacheline",
                                         "Cache line",
                                         HL_KEY_OWNED_ADDRESS,
                                         HL_NEED_DATA_MAPPING,
                                         cache_line_of,
                                         .missing = "no exact data address",
                                         .help = "the cache line"};
const struct hl_key hl_physical_address_key = {"phys_daddr",
                                               "Physical address",
                                               HL_KEY_ADDRESS,
                                               0,
                                               physical_address_of,
                                               .missing = "no physical address was recorded",
                                               .help = "the physical address"};
const struct hl_key hl_page_size_key = {"data_page_size", "Page size",
                                        HL_KEY_LABEL,     0,
                                        page_size_of,     .help = "the size of the data's page"};
const struct hl_key hl_code_page_size_key = {
    "code_page_size",    "Code page size",  HL_KEY_LABEL,
    HL_NEED_RARE_FIELDS, code_page_size_of, .help = "the size of the instruction's page"};
const struct hl_key hl_data_node_key = {
    "data_node",
    "Data node",
    HL_KEY_NUMBER,
    0,
    data_node_of,
    .missing = "no physical address, or no memory topology, was recorded",
    .help = "the NUMA node that holds the data"};
