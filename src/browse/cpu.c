#include "browse/cpu.h"

#include "catalog/age.h"

static bool open_parts(const struct hl_cpu_choice *choice, struct hl_cpu *cpu,
                       struct hl_warnings *warnings, struct hl_error *error)
{
    cpu->catalog = choice->catalog ? hl_catalog_open_file(choice->catalog, error)
                                   : hl_catalog_open(warnings, error);
    if (!cpu->catalog)
        return false;

    struct hl_model model;
    if (choice->model && !hl_model_find(cpu->catalog, choice->model, &model, error))
        return false;
    cpu->machine = hl_machine_open(&(struct hl_machine_options){.sysfs = choice->sysfs}, error);
    if (!cpu->machine)
        return false;
    hl_machine_observe(cpu->machine, choice->observer);
    cpu->encoder =
        hl_encoder_open(cpu->catalog, choice->model ? &model : NULL, cpu->machine, error);
    return cpu->encoder != NULL;
}

bool hl_cpu_load(const struct hl_cpu_choice *choice, struct hl_cpu *cpu,
                 struct hl_warnings *warnings, struct hl_error *error)
{
    *cpu = (struct hl_cpu){0};
    if (!open_parts(choice, cpu, warnings, error)) {
        hl_cpu_close(cpu);
        return false;
    }
    cpu->model = hl_encoder_model(cpu->encoder);
    cpu->foreign = hl_encoder_is_foreign(cpu->encoder);
    return true;
}

void hl_cpu_close(struct hl_cpu *cpu)
{
    hl_encoder_close(cpu->encoder);
    if (cpu->machine)
        hl_machine_close(cpu->machine);
    if (cpu->catalog)
        hl_catalog_close(cpu->catalog);
    *cpu = (struct hl_cpu){0};
}

struct hl_table *hl_cpu_check(struct hl_cpu *cpu, struct hl_table *table, struct hl_error *error)
{
    if (table)
        hl_model_warn_of_old_tables(cpu->model, &table->warnings);
    if (!table || hl_machine_check(cpu->machine, &table->warnings, error))
        return table;
    hl_table_free(table);
    return NULL;
}
