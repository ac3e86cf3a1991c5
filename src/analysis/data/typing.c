#include "analysis/data/typing.h"

#include "analysis/data/object.h"

static void type_by_block(struct hl_access *access)
{
    struct hl_data_identity *identity = &access->identity;
    const struct hl_type *type = identity->type = access->block.type;
    bool is_allocated = identity->object->kind == HL_DATA_ALLOCATION;
    identity->evidence = !type          ? HL_EVIDENCE_NONE
                         : is_allocated ? HL_EVIDENCE_ALLOCATION_SITE
                                        : HL_EVIDENCE_DECLARATION;
    identity->offset = hl_data_is_block(identity->object) && hl_access_exact_address(access)
                           ? access->address - access->block.start
                           : HL_NO_OFFSET;
    if (identity->offset != HL_NO_OFFSET && type && is_allocated &&
        hl_block_is_array_of(&access->block, type))
        identity->offset %= type->size;
}

void hl_type_accesses(struct hl_resolver *resolver, struct hl_access *accesses, size_t count)
{
    (void)resolver;
    for (size_t at = 0; at < count; at++)
        type_by_block(&accesses[at]);
}
