#include "analysis/resolve/image.h"

/* How far below its data a binary's code is looked for, counted in mappings and gaps. */
enum { MOST_STEPS_TO_CODE = 12 };

static bool is_file(const struct hl_mapping *mapping)
{
    return mapping && mapping->backing->kind == HL_BACKING_FILE;
}

/* Old kernels call a .bss that touches the program break "[heap]". */
static bool may_be_bss(const struct hl_mapping *mapping)
{
    return !mapping || mapping->backing->kind == HL_BACKING_ANONYMOUS ||
           mapping->backing->kind == HL_BACKING_HEAP;
}

/*
 * The code of the file that lies at or just below a region. Code places an image exactly, whereas
 * one page of a file can be mapped for two data segments.
 */
static const struct hl_mapping *code_below(const struct hl_session *session,
                                           const struct hl_space *space, uint32_t moment,
                                           struct hl_region *region)
{
    const struct hl_object *file = NULL;
    struct hl_region step = *region;
    for (unsigned i = 0; i < MOST_STEPS_TO_CODE; i++) {
        if (is_file(step.mapping)) {
            const struct hl_object *object = hl_session_object(session, step.mapping->backing);
            if (!object || (file && object != file))
                return NULL;
            if (step.mapping->executable)
                return step.mapping;
            file = object;
        } else if (!may_be_bss(step.mapping)) {
            return NULL;
        }
        uint64_t start =
            may_be_bss(step.mapping) && step.mapping ? step.mapping->start : step.start;
        if (start == 0)
            return NULL;
        step = hl_space_find(space, start - 1, moment);
        region->validity = hl_validity_overlap(region->validity, step.validity);
    }
    return NULL;
}

static bool place_image(const struct hl_session *session, const struct hl_mapping *mapping,
                        struct hl_loaded_image *image)
{
    image->object = hl_session_object(session, mapping->backing);
    return image->object &&
           hl_object_image(image->object, mapping->start, mapping->last - mapping->start + 1,
                           mapping->file_offset, mapping->executable, &image->extent);
}

struct hl_loaded_image hl_image_of_region(const struct hl_session *session,
                                          const struct hl_space *space, uint32_t moment,
                                          struct hl_region *region)
{
    struct hl_loaded_image image;
    const struct hl_mapping *code = code_below(session, space, moment, region);
    if (code && place_image(session, code, &image) && region->start < image.extent.end)
        return image;
    if (is_file(region->mapping) && place_image(session, region->mapping, &image))
        return image;
    return (struct hl_loaded_image){0};
}
