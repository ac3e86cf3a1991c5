/* A compiled catalog, through listing, encoding and its self-check. */
#include "fuzz/target.h"

#include "browse/check.h"
#include "browse/cpu.h"
#include "browse/events.h"
#include "browse/metrics.h"
#include "browse/models.h"
#include "event/decode.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct hl_error error;
    struct hl_cpu cpu;
    /* The identifier is matched against every pattern of the file. */
    if (!hl_cpu_load(&(struct hl_cpu_choice){"GenuineIntel-6-3C-1", NULL, fuzz_file(bytes, size)},
                     &cpu, NULL, &error))
        return 0;
    struct hl_query query = {cpu.encoder, cpu.machine, "demo"};
    fuzz_render(hl_list_events(&query, &error));
    fuzz_render(hl_list_metrics(&query, &error));
    fuzz_render(hl_list_models(&query, &error));
    fuzz_render(hl_decode_event(cpu.encoder, (struct hl_raw_event){0x3412}, &error));
    fuzz_render(hl_catalog_check(cpu.catalog, cpu.model, NULL, &error));
    hl_cpu_close(&cpu);
    return 0;
}
