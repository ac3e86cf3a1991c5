/*
 * Prints what a libpfm.so.4 answers, so that two libraries can be compared. Descriptions are
 * left out, since each library has its own.
 *
 *     pfm_probe encode           each line of standard input, in every layer
 *     pfm_probe pmus             every PMU
 *     pfm_probe events PMU       its events and their attributes, in every layer
 *     pfm_probe names            PMU::EVENT:MASK for all that can be listed
 *     pfm_probe force            forces each PMU on standard input, and finds its first event
 *     pfm_probe validate PMU
 *     pfm_probe misuse           calls with bad arguments
 *     pfm_probe hostile          calls that only hwlens's library is expected to survive
 *     pfm_probe threads          the same strings from several threads at once
 *     pfm_probe layout           the sizes, offsets and numbers in the headers
 */
#include <limits.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define BOTH_LEVELS (PFM_PLM0 | PFM_PLM3)
#define SHOW(expression) printf("%s = %lld\n", #expression, (long long)(expression))

static const char *text_or_dash(const char *text)
{
    return text ? text : "-";
}

static void encode_for_pmu(const char *event, int levels)
{
    char *name = NULL;
    pfm_pmu_encode_arg_t argument = {.fstr = &name};
    int result = pfm_get_os_event_encoding(event, levels, PFM_OS_NONE, &argument);
    printf("\t%d", result);
    if (result != PFM_SUCCESS)
        return;
    printf(" %s idx=%d", name, argument.idx);
    for (int i = 0; i < argument.count; i++)
        printf(" %#" PRIx64, argument.codes[i]);
    free(argument.codes);
    free(name);
}

static void encode_for_perf(const char *event, int levels, pfm_os_t os)
{
    char *name = NULL;
    /* What the event does not decide must survive. */
    struct perf_event_attr attr = {.size = sizeof(attr), .config2 = 7, .disabled = 1, .pinned = 1};
    pfm_perf_encode_arg_t argument = {.attr = &attr, .fstr = &name, .size = sizeof(argument)};
    int result = pfm_get_os_event_encoding(event, levels, os, &argument);
    uint64_t flags;
    memcpy(&flags, (char *)&attr + offsetof(struct perf_event_attr, read_format) + 8,
           sizeof(flags));
    printf("\t%d %s idx=%d cpu=%d type=%u size=%u config=%#llx config1=%#llx config2=%#llx "
           "period=%llu flags=%#" PRIx64,
           result, text_or_dash(name), argument.idx, argument.cpu, attr.type, attr.size,
           (unsigned long long)attr.config, (unsigned long long)attr.config1,
           (unsigned long long)attr.config2, (unsigned long long)attr.sample_period, flags);
    free(name);
}

static void encode_lines(void)
{
    static const int levels[] = {BOTH_LEVELS, PFM_PLM3, PFM_PLM0 | PFM_PLMH, 0};
    char *line = NULL;
    size_t capacity = 0;
    for (size_t number = 0; getline(&line, &capacity, stdin) > 0; number++) {
        line[strcspn(line, "\n")] = '\0';
        printf("%d", pfm_find_event(line));
        encode_for_pmu(line, levels[number % 4]);
        encode_for_perf(line, levels[number % 4], PFM_OS_PERF_EVENT);
        encode_for_perf(line, BOTH_LEVELS, PFM_OS_PERF_EVENT_EXT);
        putchar('\n');
    }
    free(line);
}

static void list_pmus(void)
{
    for (int number = 0; number <= PFM_PMU_MAX; number++) {
        pfm_pmu_info_t pmu = {0};
        int result = pfm_get_pmu_info((pfm_pmu_t)number, &pmu);
        printf("%d\t%d\t%s\t%d\t%d\t%d type=%d codes=%d counters=%d+%d default=%d size=%zu\n",
               number, result, text_or_dash(pmu.name), pmu.is_present, pmu.nevents, pmu.pmu,
               pmu.type, pmu.max_encoding, pmu.num_cntrs, pmu.num_fixed_cntrs, pmu.is_dfl,
               pmu.size);
    }
}

static pfm_pmu_info_t find_pmu(const char *name)
{
    for (int number = 0; number < PFM_PMU_MAX; number++) {
        pfm_pmu_info_t pmu = {0};
        if (pfm_get_pmu_info((pfm_pmu_t)number, &pmu) == PFM_SUCCESS && !strcmp(pmu.name, name))
            return pmu;
    }
    fprintf(stderr, "no PMU %s\n", name);
    exit(1);
}

static void describe_event(int index, pfm_os_t os)
{
    pfm_event_info_t event = {0};
    int result = pfm_get_event_info(index, os, &event);
    printf("%s\tos=%d %d idx=%d pmu=%d code=%#" PRIx64 " equiv=%s type=%d attributes=%d "
           "precise=%d speculative=%d sampling=%d size=%zu described=%d\n",
           event.name, os, result, event.idx, event.pmu, event.code, text_or_dash(event.equiv),
           event.dtype, event.nattrs, event.is_precise, event.is_speculative, event.support_hw_smpl,
           event.size, event.desc && *event.desc);

    /* Programs reuse the struct, with the size that the library left in it. */
    pfm_event_attr_info_t info = {0};
    int place;
    pfm_for_each_event_attr(place, &event)
    {
        result = pfm_get_event_attr_info(index, place, os, &info);
        printf("%s:%s\tos=%d %d idx=%d code=%#" PRIx64 " equiv=%s type=%d control=%d default=%d "
               "precise=%d speculative=%d sampling=%d size=%zu described=%d\n",
               event.name, info.name, os, result, info.idx, info.code, text_or_dash(info.equiv),
               info.type, info.ctrl, info.is_dfl, info.is_precise, info.is_speculative,
               info.support_hw_smpl, info.size, info.desc && *info.desc);
    }
}

static void list_events(const char *name)
{
    for (int index = find_pmu(name).first_event; index != -1; index = pfm_get_event_next(index))
        for (int os = 0; os < PFM_OS_MAX; os++)
            describe_event(index, (pfm_os_t)os);
}

static void list_masks(const char *pmu, int index)
{
    pfm_event_info_t event = {0};
    pfm_event_attr_info_t info = {0};
    int masks = 0;
    pfm_get_event_info(index, PFM_OS_NONE, &event);
    while (pfm_get_event_attr_info(index, masks, PFM_OS_NONE, &info) == PFM_SUCCESS &&
           info.type == PFM_ATTR_UMASK) {
        printf("%s::%s:%s\n", pmu, event.name, info.name);
        masks++;
    }
    if (masks == 0)
        printf("%s::%s\n", pmu, event.name);
}

static void list_names(void)
{
    for (int number = 0; number < PFM_PMU_MAX; number++) {
        pfm_pmu_info_t pmu = {0};
        if (pfm_get_pmu_info((pfm_pmu_t)number, &pmu) != PFM_SUCCESS)
            continue;
        for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index))
            list_masks(pmu.name, index);
    }
}

static void show_first_event(const pfm_pmu_info_t *pmu)
{
    pfm_event_info_t event = {0};
    pfm_get_event_info(pmu->first_event, PFM_OS_NONE, &event);
    int found = pfm_find_event(event.name);
    printf(" %s::%s", pmu->name, found >> 21 == (int)pmu->pmu ? event.name : "-");
}

static void force_each(void)
{
    for (char name[64]; scanf("%63s", name) == 1; putchar('\n')) {
        pfm_terminate();
        setenv("LIBPFM_FORCE_PMU", name, 1);
        pfm_initialize();
        fputs(name, stdout);
        for (int number = 0; number < PFM_PMU_MAX; number++) {
            pfm_pmu_info_t pmu = {0};
            if (pfm_get_pmu_info((pfm_pmu_t)number, &pmu) == PFM_SUCCESS && pmu.is_present)
                show_first_event(&pmu);
        }
    }
}

static void try_every_function(int index)
{
    pfm_pmu_info_t pmu = {0};
    pfm_event_info_t event = {0};
    pfm_event_attr_info_t attribute = {0};
    struct perf_event_attr attr = {0};
    uint64_t room[2];
    uint64_t *codes = room;
    int count = 2;
    pfm_pmu_encode_arg_t argument = {.codes = room, .count = 2};
    SHOW(pfm_find_event("INST_RETIRED"));
    SHOW(pfm_get_pmu_info(PFM_PMU_INTEL_SPR, &pmu));
    SHOW(pfm_get_event_next(index));
    SHOW(pfm_get_event_info(index, PFM_OS_NONE, &event));
    SHOW(pfm_get_event_attr_info(index, 0, PFM_OS_NONE, &attribute));
    SHOW(pfm_get_os_event_encoding("INST_RETIRED", PFM_PLM3, PFM_OS_NONE, &argument));
    SHOW(pfm_get_event_encoding("INST_RETIRED", PFM_PLM3, NULL, NULL, &codes, &count));
    SHOW(pfm_get_perf_event_encoding("INST_RETIRED", PFM_PLM3, &attr, NULL, NULL));
    SHOW(pfm_get_version());
}

static void misuse_sizes(int index, size_t size, char tail)
{
    union {
        pfm_pmu_info_t pmu;
        pfm_event_info_t event;
        pfm_event_attr_info_t attribute;
        pfm_pmu_encode_arg_t raw;
        pfm_perf_encode_arg_t perf;
        char bytes[128];
    } given, blank = {.bytes = {[100] = tail}};
    struct perf_event_attr attr = {0};
    uint64_t codes[2];
    printf("size %zu, tail %d\n", size, tail);
    given = blank, given.pmu.size = size;
    SHOW(pfm_get_pmu_info(PFM_PMU_INTEL_SPR, &given.pmu));
    SHOW(given.pmu.size);
    given = blank, given.event.size = size;
    SHOW(pfm_get_event_info(index, PFM_OS_NONE, &given.event));
    SHOW(given.event.size);
    given = blank, given.attribute.size = size;
    SHOW(pfm_get_event_attr_info(index, 0, PFM_OS_NONE, &given.attribute));
    SHOW(given.attribute.size);
    given = blank, given.raw.size = size, given.raw.codes = codes, given.raw.count = 2;
    SHOW(pfm_get_os_event_encoding("INST_RETIRED", PFM_PLM3, PFM_OS_NONE, &given.raw));
    SHOW(given.raw.size);
    given = blank, given.perf.size = size, given.perf.attr = &attr;
    SHOW(pfm_get_os_event_encoding("INST_RETIRED", PFM_PLM3, PFM_OS_PERF_EVENT, &given.perf));
    SHOW(given.perf.size);
}

/* The attribute is exactly as large as it says, so that a sanitizer sees any overrun. */
static void misuse_attr(uint32_t size, uint64_t period, int frequency, const char *event)
{
    struct perf_event_attr whole = {.size = size, .sample_period = period, .freq = frequency & 1};
    size_t bytes = size ? size : PERF_ATTR_SIZE_VER0;
    void *attr = calloc(1, bytes);
    memcpy(attr, &whole, bytes < sizeof(whole) ? bytes : sizeof(whole));
    SHOW(pfm_get_perf_event_encoding(event, PFM_PLM3, attr, NULL, NULL));
    for (size_t i = 0; i < bytes; i++)
        printf("%02x", ((unsigned char *)attr)[i]);
    putchar('\n');
    free(attr);
}

static void misuse_pointers(int index)
{
    struct perf_event_attr attr = {0};
    uint64_t room[1];
    uint64_t *codes = NULL;
    int count = 1;
    pfm_pmu_encode_arg_t argument = {.codes = room, .count = 1};
    SHOW(pfm_find_event(NULL));
    SHOW(pfm_get_pmu_info(PFM_PMU_INTEL_SPR, NULL));
    SHOW(pfm_get_event_info(index, PFM_OS_NONE, NULL));
    SHOW(pfm_get_event_attr_info(index, 0, PFM_OS_NONE, NULL));
    SHOW(pfm_get_os_event_encoding(NULL, PFM_PLM3, PFM_OS_NONE, &argument));
    SHOW(pfm_get_os_event_encoding("INST_RETIRED", PFM_PLM3, PFM_OS_NONE, NULL));
    SHOW(pfm_get_os_event_encoding("INST_RETIRED", 0x20, PFM_OS_NONE, &argument));
    SHOW(pfm_get_os_event_encoding("INST_RETIRED", PFM_PLM3, PFM_OS_MAX, &argument));
    SHOW(pfm_get_os_event_encoding("OCR:DEMAND_RFO_DRAM", PFM_PLM3, PFM_OS_NONE, &argument));
    SHOW(pfm_get_event_encoding("INST_RETIRED", PFM_PLM3, NULL, NULL, &codes, &count));
    SHOW(pfm_get_event_encoding("INST_RETIRED", PFM_PLM3, NULL, NULL, NULL, &count));
    SHOW(pfm_get_event_encoding("INST_RETIRED", PFM_PLM3, NULL, NULL, &codes, NULL));
    SHOW(pfm_get_perf_event_encoding("INST_RETIRED", PFM_PLM3, NULL, NULL, NULL));
    SHOW(pfm_get_perf_event_encoding(NULL, PFM_PLM3, &attr, NULL, NULL));
    SHOW(pfm_pmu_validate(PFM_PMU_INTEL_SPR, NULL));
    SHOW(pfm_pmu_validate(PFM_PMU_MAX, stdout));
    count = 0;
    SHOW(pfm_get_event_encoding("OCR:DEMAND_RFO_DRAM", PFM_PLM3, NULL, &index, &codes, &count));
    printf("%d %d %#" PRIx64 " %#" PRIx64 "\n", index, count, codes[0], codes[1]);
    free(codes);
}

static void misuse(void)
{
    const int index = pfm_find_event("MEM_LOAD_RETIRED");
    const int indexes[] = {index, -1, INT_MIN, 0, INT_MAX, index + 1000, PFM_PMU_MAX << 21};
    const size_t sizes[] = {0, 1, 31, 32, 39, 40, 55, 56, 63, 64, 72, 100, 128};
    const uint32_t attr_sizes[] = {0, 8, 16, 48, 64, 72, 128, 200};
    pfm_event_info_t event = {0};
    pfm_event_attr_info_t attribute = {0};
    pfm_pmu_info_t pmu = {0};

    for (int code = -14; code < 2; code++)
        puts(pfm_strerror(code));
    for (size_t i = 0; i < sizeof(indexes) / sizeof(*indexes); i++)
        try_every_function(indexes[i]);
    for (size_t i = 0; i < 2 * sizeof(sizes) / sizeof(*sizes); i++)
        misuse_sizes(index, sizes[i / 2], (char)(i % 2));
    for (size_t i = 0; i < sizeof(attr_sizes) / sizeof(*attr_sizes); i++)
        misuse_attr(attr_sizes[i], 0, 0, "OCR:DEMAND_RFO_DRAM:period=5");
    for (int i = 0; i < 8; i++)
        misuse_attr(128, i & 1, i >> 1,
                    i & 4 ? "INST_RETIRED:ANY_P:freq=9" : "INST_RETIRED:ANY_P:period=9");
    misuse_pointers(index);
    SHOW(pfm_get_event_info(index, PFM_OS_MAX, &event));
    SHOW(pfm_get_event_attr_info(index, -1, PFM_OS_NONE, &attribute));
    SHOW(pfm_get_event_attr_info(index, 1000, PFM_OS_NONE, &attribute));
    SHOW(pfm_get_pmu_info((pfm_pmu_t)-1, &pmu));

    pfm_get_event_info(index, PFM_OS_NONE, &event);
    SHOW(pfm_initialize());
    pfm_terminate();
    pfm_terminate();
    puts(event.name);
    try_every_function(index);
    SHOW(pfm_initialize());
    try_every_function(index);
}

static int encode_repeated(const char *start, const char *piece, size_t times)
{
    char *text = malloc(strlen(start) + strlen(piece) * times + 1);
    char *end = stpcpy(text, start);
    while (times-- > 0)
        end = stpcpy(end, piece);
    struct perf_event_attr attr = {0};
    int result = pfm_get_perf_event_encoding(text, PFM_PLM3, &attr, NULL, NULL);
    free(text);
    return result;
}

static void hostile(void)
{
    pfm_perf_encode_arg_t no_attr = {0};
    pfm_pmu_info_t endless = {.size = SIZE_MAX};
    const size_t many = 4 << 20;
    printf("%d ", pfm_get_os_event_encoding("INST_RETIRED", PFM_PLM3, PFM_OS_PERF_EVENT, &no_attr));
    printf("%d ", pfm_get_pmu_info(PFM_PMU_INTEL_SPR, &endless));
    printf("%d ", encode_repeated("", "A", many));
    printf("%d ", encode_repeated("", "A:", many));
    printf("%d ", encode_repeated("INST_RETIRED:", "A", many));
    printf("%d ", encode_repeated("INST_RETIRED", ".A", many));
    printf("%d ", encode_repeated("INST_RETIRED", ":ANY_P", many));
    printf("%d ", encode_repeated("INST_RETIRED", ":u", many));
    printf("%d ", encode_repeated("INST_RETIRED:c=", "9", many));
    puts(pfm_strerror(INT_MIN));
}

static void *encode_some(void *sum)
{
    static const char *const events[] = {"spr::L2_RQSTS:MISS:u", "perf::CS", "perf_raw::r1d1",
                                         "power10::PM_DATA_FROM_DL2_MOD"};
    pfm_initialize();
    for (int i = 0; i < 400; i++) {
        struct perf_event_attr attr = {0};
        if (pfm_get_perf_event_encoding(events[i % 4], PFM_PLM3, &attr, NULL, NULL) == PFM_SUCCESS)
            *(uint64_t *)sum += i < 4 ? attr.config : 0;
    }
    return NULL;
}

static void threads(void)
{
    pthread_t ids[4];
    uint64_t sums[4] = {0};
    pfm_terminate();
    for (int i = 0; i < 4; i++)
        pthread_create(&ids[i], NULL, encode_some, &sums[i]);
    for (int i = 0; i < 4; i++) {
        pthread_join(ids[i], NULL);
        printf("%#" PRIx64 "\n", sums[i]);
    }
}

static void layout(void)
{
    SHOW(sizeof(pfm_pmu_info_t));
    SHOW(sizeof(pfm_event_info_t));
    SHOW(sizeof(pfm_event_attr_info_t));
    SHOW(sizeof(pfm_pmu_encode_arg_t));
    SHOW(sizeof(pfm_perf_encode_arg_t));
    SHOW(offsetof(pfm_event_info_t, reserved));
    SHOW(offsetof(pfm_event_attr_info_t, dfl_val64));
    SHOW(offsetof(pfm_perf_encode_arg_t, flags));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"encode", encode_lines}, {"pmus", list_pmus},  {"names", list_names},
                 {"misuse", misuse},       {"hostile", hostile}, {"threads", threads},
                 {"layout", layout},       {"force", force_each}};
    if (argc < 2)
        return 2;
    if (strcmp(argv[1], "misuse") == 0)
        try_every_function(0);
    if (pfm_initialize() != PFM_SUCCESS)
        return 1;
    for (size_t i = 0; i < sizeof(modes) / sizeof(*modes); i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            modes[i].run();
    if (argc > 2 && strcmp(argv[1], "events") == 0)
        list_events(argv[2]);
    if (argc > 2 && strcmp(argv[1], "validate") == 0)
        SHOW(pfm_pmu_validate(find_pmu(argv[2]).pmu, stdout));
    pfm_terminate();
    return 0;
}
