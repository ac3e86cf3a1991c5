#include "analysis/keys/callers.h"

enum { CALLERS_SHOWN = 4 };

static void describe_nameless_frame(struct hl_buffer *out, const void *dso, uint64_t number)
{
    (void)number;
    hl_buffer_format(out, *(const char *)dso == '[' ? "%s" : "[%s]", (const char *)dso);
}

const char *hl_frame_label(struct hl_resolver *resolver, const struct hl_place *place)
{
    if (place->name)
        return place->name;
    return hl_label(&resolver->labeler, describe_nameless_frame,
                    hl_pointer_in(hl_key_of_mapping(resolver, place->mapping).name), 0);
}

static void describe_inlined(struct hl_buffer *out, const void *name, uint64_t number)
{
    (void)number;
    hl_buffer_format(out, "%s (inlined)", (const char *)name);
}

void hl_stand_for_frame(struct hl_access *copy, struct hl_resolver *resolver,
                        const struct hl_access *access, uint32_t frame)
{
    copy->frames = &access->frames[frame];
    copy->frame_count = access->frame_count - frame;
    copy->own_frames = 1;
    copy->flags &= (uint16_t)~HL_ACCESS_NO_IP;
    copy->flags |= HL_ACCESS_IS_FRAME;
    copy->ip = copy->access_ip = copy->frames->address;
    copy->code = copy->frames->place;
    if (copy->frames->is_inlined)
        copy->code.name = hl_label(&resolver->labeler, describe_inlined, copy->code.name, 0);
}

static void describe_longer_path(struct hl_buffer *out, const void *path, uint64_t caller)
{
    hl_buffer_format(out, "%s <- %s", (const char *)path, (const char *)hl_pointer_in(caller));
}

/*
 * The nearest few, with each run of one name, as in recursion, counted as one. What was inlined
 * from libraries would crowd out the program's own functions.
 */
static struct hl_key_value callers_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    const char *path = NULL, *previous = NULL;
    size_t shown = 0;
    for (size_t i = access->own_frames; i < access->frame_count && shown < CALLERS_SHOWN; i++) {
        const char *caller = hl_frame_label(resolver, &access->frames[i].place);
        if (caller == previous || access->frames[i].is_library)
            continue;
        path = path ? hl_label(&resolver->labeler, describe_longer_path, path, (uintptr_t)caller)
                    : caller;
        previous = caller;
        shown++;
    }
    return path ? hl_key_name(path) : hl_key_text(resolver, "[no callers]");
}

const struct hl_key hl_callers_key = {"callers",    "Callers",
                                      HL_KEY_LABEL, HL_NEED_CALLERS,
                                      callers_of,   .help = "the nearest four callers"};
