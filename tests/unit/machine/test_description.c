/* What a machine reads from its files: CPU lists, PMUs, topology, identity, tracepoints. */
#include "base/workers.h"
#include "machine/identity.h"
#include "machine/pmu.h"
#include "machine/topology.h"
#include "machine/tracepoint.h"
#include "support/fake_machine.h"
#include "support/test.h"

static void assert_cpus(const struct hl_cpu_list *list, const char *expected)
{
    struct hl_buffer text = {0};
    hl_cpu_list_format(&text, list);
    assert_string_equal(hl_buffer_string(&text), expected);
    hl_buffer_free(&text);
}

TEST(cpu_lists_are_sorted_and_checked)
{
    struct hl_cpu_list list = {0};
    struct hl_error error;
    assert_succeeds(hl_cpu_list_parse(&list, hl_span_of("13-15, 3,0-11,64\n"), &error), error);
    assert_cpus(&list, "0-11,13-15,64");
    assert_true(hl_cpu_list_has(&list, 13));
    assert_false(hl_cpu_list_has(&list, 12));

    const char *const wrong[] = {"3-1", "1,,2", "-1", "a", "0-", "0-99999999999"};
    for (size_t i = 0; i < HL_COUNT(wrong); i++)
        assert_false(hl_cpu_list_parse(&list, hl_span_of(wrong[i]), &error));
    hl_array_free(&list);
}

TEST(pmus_have_formats_aliases_and_capabilities)
{
    struct fake_machine *fake = fake_machine_new();
    fake_pmu(fake, "cpu", 4,
             "format/event config:0-7,32-35; format/all config3:0-63; format/odd config9:1; "
             "caps/max_precise 3; events/mem-loads event=0xcd,ldlat=3");
    fake_pmu(fake, "uncore_imc_10", 21, "cpumask 0,28");
    fake_pmu(fake, "uncore_imc_2", 20,
             "cpumask 0,28; events/reads event=4; events/reads.scale 6.103515625e-5; "
             "events/reads.unit MiB; events/reads.per-pkg 1");

    const struct hl_pmu_list *pmus = hl_machine_pmus(fake->machine);
    assert_int_equal(pmus->count, 4);
    const struct hl_pmu *cpu = pmus->items[0];
    const struct hl_pmu *imc = pmus->items[2];
    assert_string_equal(imc->name, "uncore_imc_2");
    assert_true(cpu->is_core && !cpu->is_uncore && imc->is_uncore && !imc->is_core);
    assert_cpus(&imc->cpus, "0,28");
    assert_ptr_equal(hl_machine_pmu_of_type(fake->machine, 20), imc);

    assert_int_equal(hl_pmu_format(cpu, hl_span_of("event"))->mask, 0xf000000ff);
    assert_int_equal(hl_pmu_format(cpu, hl_span_of("all"))->mask, UINT64_MAX);
    assert_int_equal(hl_pmu_format(cpu, hl_span_of("all"))->word, 3);
    assert_null(hl_pmu_format(cpu, hl_span_of("odd")));
    assert_string_equal(hl_pmu_capability(cpu, "max_precise"), "3");
    assert_string_equal(hl_pmu_alias(cpu, hl_span_of("MEM-LOADS"))->terms, "event=0xcd,ldlat=3");

    assert_int_equal(hl_pmu_aliases(imc)->count, 1);
    const struct hl_pmu_alias *reads = hl_pmu_aliases(imc)->items;
    assert_true(reads->scale == 64.0 / (1 << 20) && reads->per_package && !reads->snapshot);
    assert_string_equal(reads->unit, "MiB");

    struct hl_warnings warnings = {0};
    struct hl_error error;
    assert_succeeds(hl_machine_check(fake->machine, &warnings, &error), error);
    assert_int_equal(hl_warnings_count(&warnings), 1);
    assert_contains(hl_warnings_at(&warnings, 0), "config9:1");
    hl_warnings_free(&warnings);
    fake_machine_free(fake);
}

static bool find_core_pmus(void *machine, unsigned worker, struct hl_error *error)
{
    const struct hl_pmu_list *cores = hl_machine_core_pmus(machine);
    return (cores->count == 2 && hl_pmu_formats(cores->items[1])->count == 8) ||
           hl_fail(error, HL_ERROR_INPUT, "worker %u saw half a list", worker);
}

TEST(threads_may_share_a_machine)
{
    struct fake_machine *fake = fake_machine_new();
    fake_pmu(fake, "cpu_core", 4, "cpus 0-7; " FAKE_INTEL_FORMATS);
    fake_pmu(fake, "cpu_atom", 10, "cpus 8-15");
    struct hl_error error;
    assert_succeeds(hl_workers_run(8, find_core_pmus, fake->machine, &error), error);
    fake_machine_free(fake);
}

TEST(topology_has_holes_and_nodes_without_cpus)
{
    struct fake_machine *fake = fake_machine_new();
    fake_cpus(fake, 2, 4, 2);
    fake_file(fake, "0-11,13-15", "sys/devices/system/cpu/online");
    fake_file(fake, "0-15", "sys/devices/system/cpu/present");
    fake_file(fake, "", "sys/devices/system/node/node4/cpulist");
    fake_file(fake, "Node 4 MemTotal:  2048 kB\nNode 4 MemFree:  1 kB",
              "sys/devices/system/node/node4/meminfo");

    const struct hl_topology *topology = hl_machine_topology(fake->machine);
    assert_int_equal(topology->cpus.count, 15);
    assert_int_equal(topology->present_cpu_count, 16);
    assert_int_equal(topology->core_count, 8);
    assert_int_equal(topology->socket_count, 2);
    assert_true(topology->smt);
    assert_null(hl_topology_place(topology, 12));
    const struct hl_cpu_place *place = hl_topology_place(topology, 13);
    assert_true(place->core == 1 && place->socket == 1 && place->node == 1);

    assert_int_equal(topology->nodes.count, 3);
    assert_int_equal(topology->nodes.items[2].number, 4);
    assert_int_equal(topology->nodes.items[2].cpus.count, 0);
    assert_int_equal(topology->nodes.items[2].total_bytes, 2 << 20);
    fake_machine_free(fake);
}

TEST(every_architecture_is_identified)
{
    static const struct {
        const char *path, *text, *architecture, *cpuid;
    } machines[] = {
        {"proc/cpuinfo",
         "vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 143\nmodel name\t: Xeon\n"
         "stepping\t: 10",
         "x86", "GenuineIntel-6-8F-A"},
        {"sys/devices/system/cpu/modalias", "cpu:type:x86,ven0002fam001Amod0044:feature:,0000",
         "x86", "AuthenticAMD-26-44"},
        {"proc/cpuinfo", "cpu\t: POWER10\nrevision\t: 2.0 (pvr 0080 0200)", "powerpc",
         "0x00800200"},
        {"sys/devices/system/cpu/cpu0/regs/identification/midr_el1", "0x00000000410fd490", "arm64",
         "0x00000000410fd490"},
        {"proc/cpuinfo", "mvendorid\t: 0x489\nmarchid\t: 0x8000000000000007\nmimpid\t: 0x0",
         "riscv", "0x489-0x8000000000000007-0x0"},
        {"proc/sysinfo", "Manufacturer:   IBM\nType:   3931\nModel:   704   A01", "s390",
         "IBM,3931,704,A01,3.7,002f"},
    };
    for (size_t i = 0; i < HL_COUNT(machines); i++) {
        struct fake_machine *fake = fake_machine_new();
        fake_file(fake, machines[i].text, "%s", machines[i].path);
        fake_file(fake, "CPU-MF: Counter facility: version=3.7 authorization=002f",
                  "proc/service_levels");
        const struct hl_identity *identity = hl_machine_identity(fake->machine);
        assert_string_equal(identity->architecture, machines[i].architecture);
        assert_string_equal(identity->cpuid, machines[i].cpuid);
        assert_false(identity->is_guest);
        fake_machine_free(fake);
    }
}

TEST(another_machine_never_has_the_hosts_cpu)
{
    struct fake_machine *fake = fake_machine_new();
    assert_null(hl_machine_identity(fake->machine)->cpuid);
    assert_int_equal(hl_machine_tsc_frequency(fake->machine), 0);
    fake_machine_free(fake);

    struct hl_error error;
    assert_null(hl_machine_open(&(struct hl_machine_options){.sysfs = test_folder()}, &error));
    assert_contains(error.message, "not a sysfs tree");
}

TEST(tracepoints_are_found_by_pattern)
{
    struct fake_machine *fake = fake_machine_new();
    struct hl_tracepoints found = {0};
    struct hl_arena arena = {0};
    struct hl_error error;
    struct hl_span sched = hl_span_of("sched");
    assert_false(hl_machine_find_tracepoints(fake->machine, sched, sched, &found, &arena, &error));
    assert_contains(error.message, "mount -t tracefs");

    fake_file(fake, "316", "sys/kernel/tracing/events/sched/sched_switch/id");
    fake_file(fake, "318", "sys/kernel/tracing/events/sched/sched_wakeup/id");
    fake_file(fake, "0", "sys/kernel/tracing/events/sched/enable");
    assert_succeeds(
        hl_machine_find_tracepoints(fake->machine, sched, hl_span_of("*"), &found, &arena, &error),
        error);
    assert_int_equal(found.count, 2);
    assert_string_equal(found.items[1].name, "sched:sched_wakeup");
    assert_int_equal(found.items[1].id, 318);

    assert_false(hl_machine_find_tracepoints(fake->machine, sched, sched, &found, &arena, &error));
    assert_int_equal(error.kind, HL_ERROR_NOT_FOUND);
    hl_array_free(&found);
    hl_arena_free(&arena);
    fake_machine_free(fake);
}

RUN_TESTS(cmocka_unit_test(cpu_lists_are_sorted_and_checked),
          cmocka_unit_test(pmus_have_formats_aliases_and_capabilities),
          cmocka_unit_test(threads_may_share_a_machine),
          cmocka_unit_test(topology_has_holes_and_nodes_without_cpus),
          cmocka_unit_test(every_architecture_is_identified),
          cmocka_unit_test(another_machine_never_has_the_hosts_cpu),
          cmocka_unit_test(tracepoints_are_found_by_pattern))
