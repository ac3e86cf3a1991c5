/* A libpfm4 release's list of PMUs, header and tables, and then events, with zero bytes between. */
#include "fuzz/target.h"

#include <unistd.h>

#include "browse/cpu.h"
#include "browse/events.h"
#include "event/decode.h"
#include "import/libpfm/import.h"
#include "support/test.h"

/* Listing encodes every name. */
static void use(const char *catalog, const char *model, const char *events)
{
    struct hl_error error;
    struct hl_cpu cpu;
    if (!hl_cpu_load(&(struct hl_cpu_choice){model, NULL, catalog}, &cpu, NULL, &error))
        return;
    fuzz_render(hl_list_events(&(struct hl_query){cpu.encoder, cpu.machine, "demo"}, &error));
    fuzz_render(hl_decode_event(cpu.encoder, (struct hl_raw_event){0x2000112}, &error));
    struct hl_event_list list = {0};
    hl_encode(cpu.encoder, events, &list, &error);
    hl_event_list_free(&list);
    hl_cpu_close(&cpu);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const paths[] = {"lib/pfmlib_common.c", "lib/pfmlib_priv.h",
                                        "lib/pfmlib_intel_demo.c"};
    static const char *compiled;
    compiled = compiled ? compiled : test_path("libpfm.catalog");
    struct hl_error error;
    struct hl_libpfm_sources sources = {0};
    struct hl_span rest = {(const char *)bytes, size};
    struct hl_span text;
    for (size_t i = 0; i < HL_COUNT(paths) && hl_span_split(&rest, '\0', &text); i++)
        hl_libpfm_sources_add(&sources, paths[i], text, &error);

    struct hl_table *result = hl_libpfm_import(&sources, "fuzz", compiled, &error);
    if (result)
        use(compiled, size % 2 ? "haswell" : "haswellx",
            rest.text ? fuzz_text((const uint8_t *)rest.text, rest.length) : "");
    fuzz_render(result);
    unlink(compiled);
    hl_libpfm_sources_free(&sources);
    return 0;
}
