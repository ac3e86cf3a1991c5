#include "analysis/data/datum.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>

#include "analysis/key_values.h"
#include "base/text.h"
#include "symbols/fields.h"

#define TRACKER_NAME "[hwlens heap tracker]"

static struct hl_datum region(struct hl_resolver *resolver, const char *name)
{
    return (struct hl_datum){HL_DATUM_REGION, hl_label_text(&resolver->labeler, name)};
}

static void describe_stack(struct hl_buffer *out, const void *subject, uint64_t tid)
{
    (void)subject;
    hl_buffer_format(out, "[stack of thread %" PRIu64 "]", tid);
}

static struct hl_datum stack_of(struct hl_resolver *resolver, uint32_t tid)
{
    return (struct hl_datum){HL_DATUM_STACK,
                             hl_label(&resolver->labeler, describe_stack, NULL, tid)};
}

static void describe_memory(struct hl_buffer *out, const void *subject, uint64_t start)
{
    const struct hl_backing *backing = subject;
    if (start != 0)
        hl_buffer_format(out, "[anonymous at 0x%" PRIx64 "]", start);
    else
        hl_buffer_format(out, backing->name[0] == '[' ? "%s" : "[%s]", backing->name);
}

static struct hl_datum mapped(struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_mapping *mapping = access->data.mapping;
    if (!mapping)
        return region(resolver, HL_UNMAPPED_NAME);
    const struct hl_backing *backing = mapping->backing;
    if (backing->kind == HL_BACKING_STACK)
        return stack_of(resolver, access->pid);
    bool is_anonymous = backing->kind == HL_BACKING_ANONYMOUS && backing->path[0] == '/';
    return (struct hl_datum){
        is_anonymous ? HL_DATUM_ANONYMOUS : HL_DATUM_REGION,
        hl_label(&resolver->labeler, describe_memory, backing, is_anonymous ? mapping->start : 0)};
}

/* A compiler names the statics of functions buffer.0, buffer.1 and so on. */
static bool has_namesake(struct hl_object *object, const struct hl_symbol *symbol)
{
    size_t count, length = strcspn(symbol->name, ".");
    const struct hl_symbol *all = hl_object_symbols(object, &count);
    for (size_t at = 0; symbol->binding == STB_LOCAL && length > 0 && at < count; at++) {
        if (all[at].type == symbol->type && all[at].name[0] == symbol->name[0] &&
            &all[at] != symbol && strncmp(all[at].name, symbol->name, length) == 0 &&
            (all[at].name[length] == '\0' || all[at].name[length] == '.'))
            return true;
    }
    return false;
}

static void describe_namesake(struct hl_buffer *out, const void *name, uint64_t address)
{
    hl_buffer_format(out, "%s@0x%" PRIx64, (const char *)name, address);
}

static struct hl_datum variable(struct hl_resolver *resolver, struct hl_object *object,
                                const struct hl_symbol *symbol, uint64_t address)
{
    bool is_new;
    struct hl_known_variable *known =
        hl_map_insert(&resolver->variables, &(uint64_t){(uintptr_t)symbol}, &is_new);
    if (!known) {
        resolver->labeler.failed = true;
        return region(resolver, "");
    }
    if (is_new) {
        bool has_name =
            hl_object_variable(object, symbol, &known->variable) && known->variable.name;
        known->variable.name = has_name ? hl_label_text(&resolver->labeler, known->variable.name)
                                        : hl_symbol_label(resolver, symbol);
        known->shown = has_namesake(object, symbol)
                           ? hl_label(&resolver->labeler, describe_namesake, known->variable.name,
                                      symbol->address)
                           : known->variable.name;
    }
    return (struct hl_datum){HL_DATUM_VARIABLE,
                             known->shown,
                             .bare_name = known->variable.name,
                             .type = known->variable.type,
                             .size = symbol->size,
                             .offset = address - symbol->address,
                             .has_offset = true};
}

static struct hl_datum allocated(const struct hl_session *session,
                                 const struct hl_heap_object *object, const char *label,
                                 uint64_t offset)
{
    struct hl_site_type elements = hl_site_type(session, object->site, object->size);
    if (offset < elements.header)
        elements = (struct hl_site_type){0};
    return (struct hl_datum){HL_DATUM_ALLOCATION,
                             label,
                             .type = elements.type,
                             .size = object->size - elements.header,
                             .offset = offset - elements.header,
                             .has_offset = true};
}

static struct hl_datum tracked(struct hl_resolver *resolver, const struct hl_heap_object *object,
                               uint64_t address)
{
    const struct hl_site *site = &resolver->session->heap.sites.items[object->site];
    if (site->kind == HL_SITE_STACK)
        return stack_of(resolver, site->tid);
    const struct hl_site_name *name = hl_site_name(resolver->session, object->site);
    if (!name) {
        resolver->labeler.failed = true;
        return region(resolver, "");
    }
    uint64_t offset = address - object->start;
    if (site->kind != HL_SITE_THREAD_LOCAL)
        return allocated(resolver->session, object, name->label, offset);
    const struct hl_symbol *symbol =
        name->module ? hl_object_thread_local(name->module, offset) : NULL;
    struct hl_datum datum = symbol ? variable(resolver, name->module, symbol, offset)
                                   : (struct hl_datum){HL_DATUM_REGION, name->label};
    datum.is_thread_local = symbol != NULL;
    return datum;
}

static void describe_bss(struct hl_buffer *out, const void *object, uint64_t number)
{
    (void)number;
    hl_buffer_format(out, "[.bss of %s]", hl_base_name(hl_object_path(object)));
}

static struct hl_datum find(struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_session *session = resolver->session;
    if (hl_access_is_trackers(session, access))
        return region(resolver, TRACKER_NAME);
    if (access->address == 0)
        return region(resolver, HL_NO_ADDRESS_NAME);
    if (access->data.symbol)
        return variable(resolver, access->image.object, access->data.symbol, access->image.address);
    const struct hl_heap_object *object =
        hl_heap_find(&session->heap, access->pid, access->address, access->time);
    if (object)
        return tracked(resolver, object, access->address);
    struct hl_datum datum = mapped(resolver, access);
    if (datum.kind != HL_DATUM_ANONYMOUS || !access->image.object)
        return datum;
    return (struct hl_datum){HL_DATUM_REGION,
                             hl_label(&resolver->labeler, describe_bss, access->image.object, 0)};
}

struct hl_datum hl_datum_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    struct hl_datum datum = find(resolver, access);
    datum.has_offset &= !(access->flags & HL_ACCESS_OBJECT_ONLY);
    return datum;
}

const char *hl_path_label(struct hl_resolver *resolver, const char *prefix,
                          const struct hl_type *type, uint64_t offset, uint64_t most_elements)
{
    const uint64_t key[] = {(uintptr_t)prefix, hl_type_path(type, offset, most_elements, NULL)};
    const char **label = hl_map_insert(&resolver->paths, key, NULL);
    if (label && !*label) {
        struct hl_buffer text = {0};
        hl_buffer_add_text(&text, prefix);
        hl_type_path(type, offset, most_elements, &text);
        /* Any element of an array of scalars is just the array. */
        while (hl_ends_with(hl_buffer_string(&text), "[]"))
            text.size -= strlen("[]");
        *label =
            text.failed ? NULL : hl_labels_add(resolver->session->labels, hl_buffer_string(&text));
        hl_buffer_free(&text);
    }
    resolver->labeler.failed |= !label || !*label;
    return label && *label ? *label : "";
}
