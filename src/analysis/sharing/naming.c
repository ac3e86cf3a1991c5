#include "analysis/sharing/naming.h"

#include <inttypes.h>

#include "analysis/data/identify.h"
#include "symbols/fields.h"

enum { MOST_OBJECTS_NAMED = 4, MOST_THREADS_NAMED = 16 };

/* A use may merge several events. They share a source, and so the accuracy of their IPs. */
static uint32_t first_memory_event(const struct hl_session *session)
{
    for (uint32_t event = 0; event < hl_session_event_count(session); event++) {
        enum hl_measure_kind kind = session->measures[event].kind;
        if (kind == HL_MEASURE_ACCESSES || kind == HL_MEASURE_TIME)
            return event;
    }
    return 0;
}

struct hl_access hl_use_thread(struct hl_resolver *resolver, const struct hl_use *use)
{
    struct hl_access access = {
        .event = first_memory_event(resolver->session),
        .moment = use->moment,
        .pid = use->pid,
        .tid = use->key.tid,
        .mode = use->mode,
        .flags = use->access_ip ? 0 : HL_ACCESS_NO_IP,
        .time = use->first_time,
        .ip = use->access_ip,
        .access_ip = use->access_ip,
        .address = use->address,
        .size = use->key.size,
    };
    hl_resolve_threads(resolver, &access, 1);
    return access;
}

struct hl_access hl_use_access(struct hl_resolver *resolver, const struct hl_use *use)
{
    struct hl_access access = hl_use_thread(resolver, use);
    hl_identify_alone(resolver, &access);
    /* A scalar type does not tell the parts of a line apart, so use the offset instead. */
    const struct hl_type *type = access.identity.type;
    if (type && type != access.block.type && !hl_type_has_fields(type))
        access.identity = (struct hl_data_identity){access.identity.object, NULL,
                                                    hl_access_block_offset(&access)};
    return access;
}

const char *hl_use_field(struct hl_resolver *resolver, const struct hl_line *line,
                         const struct hl_use *use)
{
    struct hl_access access = hl_use_access(resolver, use);
    const struct hl_data_identity *data = &access.identity;
    const char *variable =
        data->object->kind == HL_DATA_VARIABLE && (!data->type || data->type == access.block.type)
            ? hl_data_label(&resolver->labeler, data->object)
            : NULL;
    struct hl_buffer text = {0};
    if (data->offset == HL_NO_OFFSET) {
        hl_buffer_format(&text, "line+0x%x", hl_use_offset(line, use));
    } else if (!data->type) {
        hl_buffer_format(&text, "%s+0x%" PRIx64, variable ? variable : "object", data->offset);
    } else {
        hl_buffer_add_text(&text, variable ? variable : data->type->name);
        if (!variable && hl_block_is_array_of(&access.block, data->type))
            hl_buffer_format(&text, "[%" PRIu64 "]",
                             (access.address - access.block.start) / data->type->size);
        hl_type_path(data->type, data->offset, data->width, data->is_indexed ? 0 : HL_ALL_INDEXES,
                     &text);
    }
    return hl_label_take(&resolver->labeler, &text);
}

const char *hl_line_data(struct hl_resolver *resolver, const struct hl_line *line)
{
    const struct hl_data_object *named[MOST_OBJECTS_NAMED];
    size_t count = 0;
    struct hl_buffer text = {0};
    for (size_t at = 0; at < line->use_count; at++) {
        if (at > 0 && line->uses[at]->address == line->uses[at - 1]->address)
            continue;
        const struct hl_data_object *object =
            hl_use_access(resolver, line->uses[at]).identity.object;
        size_t known = 0;
        while (known < count && named[known] != object)
            known++;
        if (known < count)
            continue;
        hl_buffer_add_text(&text, count > 0 ? "; " : "");
        if (count == MOST_OBJECTS_NAMED) {
            hl_buffer_add_text(&text, "more");
            break;
        }
        named[count++] = object;
        hl_buffer_add_text(&text, hl_data_label(&resolver->labeler, object));
        if (object->variable.type)
            hl_buffer_format(&text, " (%s)", object->variable.type->name);
    }
    return hl_label_take(&resolver->labeler, &text);
}

static int compare_threads(const void *left, const void *right)
{
    return HL_COMPARE((*(const struct hl_use *const *)left)->key.tid,
                      (*(const struct hl_use *const *)right)->key.tid);
}

const char *hl_name_threads(struct hl_resolver *resolver, const struct hl_use **uses, size_t count)
{
    struct hl_buffer text = {0};
    size_t threads = 0;
    hl_sort((void *)uses, count, sizeof(*uses), compare_threads);
    for (size_t at = 0; at < count; at++) {
        uint32_t tid = uses[at]->key.tid;
        if ((at == 0 || tid != uses[at - 1]->key.tid) && ++threads <= MOST_THREADS_NAMED)
            hl_buffer_format(&text, "%s%s/%" PRIu32, at > 0 ? ", " : "",
                             hl_use_thread(resolver, uses[at]).comm, tid);
    }
    if (threads > MOST_THREADS_NAMED)
        hl_buffer_format(&text, " and %zu more", threads - MOST_THREADS_NAMED);
    return hl_label_take(&resolver->labeler, &text);
}
