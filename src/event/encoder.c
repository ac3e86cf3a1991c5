#include "event/encoder.h"

#include <string.h>

#include "event/groups.h"
#include "event/modifiers.h"
#include "event/names.h"
#include "event/reading.h"
#include "machine/identity.h"

/* False when the machine does not say which CPU it has. */
static bool find_own_model(const struct hl_catalog *catalog, struct hl_machine *machine,
                           struct hl_model *model)
{
    const char *cpuid = machine ? hl_machine_identity(machine)->cpuid : NULL;
    if (cpuid)
        hl_model_of_cpu(catalog, cpuid, model);
    else
        hl_model_generic(catalog, model);
    return cpuid != NULL;
}

/* A sysfs tree that is given together with a model is taken to be that model's. */
static bool has_cpu(struct hl_machine *machine, const struct hl_model *model)
{
    struct hl_model own;
    return !hl_machine_is_host(machine) || !find_own_model(model->catalog, machine, &own) ||
           strcmp(own.name, model->name) == 0;
}

struct hl_encoder *hl_encoder_open(const struct hl_catalog *catalog, const struct hl_model *model,
                                   struct hl_machine *machine, struct hl_error *error)
{
    struct hl_encoder *encoder = calloc(1, sizeof(*encoder));
    if (!encoder) {
        hl_error_set_memory(error);
        return NULL;
    }
    encoder->machine = machine;
    if (model)
        encoder->view.model = *model;
    else
        encoder->model_unknown = !find_own_model(catalog, machine, &encoder->view.model);
    if (machine && (!model || has_cpu(machine, model)))
        encoder->view.machine = machine;
    return encoder;
}

void hl_encoder_close(struct hl_encoder *encoder)
{
    if (!encoder)
        return;
    for (size_t i = 0; i < encoder->other_views.count; i++) {
        hl_view_free(encoder->other_views.items[i]);
        free(encoder->other_views.items[i]);
    }
    hl_array_free(&encoder->other_views);
    hl_array_free(&encoder->prefixes);
    hl_array_free(&encoder->units);
    hl_view_free(&encoder->view);
    free(encoder);
}

const struct hl_model *hl_encoder_model(const struct hl_encoder *encoder)
{
    return &encoder->view.model;
}

bool hl_encoder_is_foreign(const struct hl_encoder *encoder)
{
    return encoder->view.machine == NULL;
}

static bool add_event(struct hl_request *request)
{
    struct hl_event_syntax event;
    return hl_scan_event(&request->scanner, &event) && hl_read_event(request, &event);
}

static bool add_group(struct hl_request *request)
{
    struct hl_scanner *scanner = &request->scanner;
    struct hl_event_list *list = request->list;
    size_t first = list->events.count;
    do {
        const char *member = scanner->next;
        if (hl_scan_group_start(scanner))
            return hl_refuse(request, member, HL_ERROR_INPUT, "a group cannot hold a group");
        if (!add_event(request))
            return false;
    } while (hl_scan_character(scanner, ','));
    if (!hl_scan_character(scanner, '}'))
        return hl_refuse(request, scanner->next, HL_ERROR_INPUT, "the group must end with '}'");

    struct hl_span modifiers = hl_scan_modifiers(scanner);
    bool whole = memchr(modifiers.text, 'X', modifiers.length) != NULL;
    return hl_form_groups(list, first, whole, scanner->error) &&
           hl_apply_modifiers(scanner, modifiers, true, list->events.items + first,
                              list->events.count - first);
}

static bool add_list(struct hl_request *request)
{
    struct hl_scanner *scanner = &request->scanner;
    struct hl_event_syntax lone;
    if (hl_scan_lone_event(scanner, &lone) && lone.text.length <= HL_EVENT_TEXT_LIMIT)
        return hl_read_event(request, &lone);
    if (strnlen(scanner->start, HL_EVENT_TEXT_LIMIT + 1) > HL_EVENT_TEXT_LIMIT)
        return hl_fail(scanner->error, HL_ERROR_LIMIT, "a list of events can have at most %d bytes",
                       HL_EVENT_TEXT_LIMIT);
    do {
        if (!(hl_scan_group_start(scanner) ? add_group(request) : add_event(request)))
            return false;
    } while (hl_scan_character(scanner, ','));
    return hl_scan_character(scanner, '\0') ||
           hl_refuse(request, scanner->next, HL_ERROR_INPUT,
                     "the event has ended here; a comma goes before the next");
}

bool hl_encode_on(struct hl_encoder *encoder, const char *pmu, const char *text,
                  struct hl_event_list *list, struct hl_error *error)
{
    struct hl_request request = {encoder, {text, text, error}, pmu, list, NULL};
    size_t event_count = list->events.count;
    size_t origin_count = list->origin_count;
    if (add_list(&request))
        return true;
    list->events.count = event_count;
    list->origin_count = origin_count;
    return false;
}

bool hl_encode(struct hl_encoder *encoder, const char *text, struct hl_event_list *list,
               struct hl_error *error)
{
    return hl_encode_on(encoder, NULL, text, list, error);
}

bool hl_encode_entry(struct hl_encoder *encoder, const struct hl_catalog_event *entry,
                     struct hl_event_list *list, struct hl_error *error)
{
    const char *name = entry->name;
    struct hl_request request = {encoder, {name, name, error}, NULL, list, name};
    struct hl_terms terms;
    terms.count = 0;
    size_t event_count = list->events.count;
    enum hl_read_verdict reading = hl_read_entry(&request, name, entry, &terms);
    if (reading == HL_READ_DECLINED)
        return hl_fail(error, HL_ERROR_UNSUPPORTED, "this machine's PMU does not have %s", name);
    if (reading == HL_READ_FAILED)
        list->events.count = event_count;
    else
        list->origin_count++;
    return reading == HL_READ_DONE;
}
