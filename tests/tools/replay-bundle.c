/* replay-bundle FOLDER: prints, as JSON, what `doctor` finds on the machine of an unpacked bundle.
 */
#include <stdio.h>
#include <unistd.h>

#include "doctor/examine.h"
#include "print/table.h"
#include "support/bundle.h"

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: replay-bundle FOLDER\n", stderr);
        return 2;
    }
    struct replayed_bundle bundle;
    struct hl_error error;
    replay_bundle(&bundle, argv[1]);
    struct hl_cpu cpu = {hl_catalog_open_file(NULL, &error), bundle.fake->machine};
    cpu.encoder = cpu.catalog ? hl_encoder_open(cpu.catalog, NULL, cpu.machine, &error) : NULL;
    struct hl_table *table = cpu.encoder ? hl_try_events(&cpu, &error) : NULL;
    struct hl_output output;
    bool done = table && hl_output_open(&output, NULL, STDOUT_FILENO, &error);
    if (done) {
        hl_table_add_fact(table, (struct hl_column){"unanswered"}, hl_unsigned(bundle.unanswered));
        hl_render_table(&output, table, HL_FORMAT_JSON, 0);
        done = hl_output_close(&output, &error);
    }
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    hl_table_free(table);
    cpu.machine = NULL;
    hl_cpu_close(&cpu);
    replayed_bundle_free(&bundle);
    return !done;
}
