/*
 * Prints the nanoseconds that one call takes, over the strings on standard input.
 *
 * usage: encode-speed hwlens | open | PATH-OF-A-LIBPFM
 *        encode-speed start PATH-OF-A-LIBPFM      from loading it to the first string's encoding
 */
#include <dlfcn.h>
#include <hwlens/hwlens.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/array.h"

static struct hwlens_cpu *cpu;
static __typeof__(pfm_get_os_event_encoding) *encode_with_pfm;

static bool with_hwlens(const char *text)
{
    struct perf_event_attr attr;
    return hwlens_encode_attr(cpu, text, 0, &attr, sizeof(attr), NULL) > 0;
}

static bool with_pfm(const char *text)
{
    struct perf_event_attr attr = {.size = sizeof(attr)};
    pfm_perf_encode_arg_t argument = {.attr = &attr, .size = sizeof(argument)};
    return encode_with_pfm(text, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &argument) ==
           PFM_SUCCESS;
}

static bool open_catalog(const char *model)
{
    struct hwlens_cpu *opened = hwlens_cpu_open(
        &(struct hwlens_cpu_options){sizeof(struct hwlens_cpu_options), model}, NULL);
    hwlens_cpu_close(opened);
    return opened != NULL;
}

static bool load_pfm(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    pfm_err_t (*initialize)(void) = library ? dlsym(library, "pfm_initialize") : NULL;
    encode_with_pfm = library ? dlsym(library, "pfm_get_os_event_encoding") : NULL;
    return initialize && encode_with_pfm && initialize() == PFM_SUCCESS;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int time_start(const char *path, const char *text)
{
    double start = now();
    if (!load_pfm(path) || !with_pfm(text))
        return 1;
    printf("%.1f\n", now() - start);
    return 0;
}

int main(int argc, char **argv)
{
    static struct hl_string_list texts;
    for (char line[256]; fgets(line, sizeof(line), stdin);) {
        if (!hl_array_push(&texts, strndup(line, strcspn(line, "\n"))))
            return 1;
    }
    if (argc == 3 && texts.count > 0)
        return time_start(argv[2], texts.items[0]);
    cpu = hwlens_cpu_open(&(struct hwlens_cpu_options){sizeof(struct hwlens_cpu_options), "spr"},
                          NULL);
    if (argc != 2 || !cpu || texts.count == 0)
        return 2;
    bool (*call)(const char *) = strcmp(argv[1], "hwlens") == 0 ? with_hwlens
                                 : strcmp(argv[1], "open") == 0 ? open_catalog
                                                                : with_pfm;
    if (call == with_pfm && !load_pfm(argv[1]))
        return 1;

    double start = now();
    for (size_t at = 0; at < texts.count; at++) {
        if (!call(texts.items[at])) {
            fprintf(stderr, "%s failed\n", texts.items[at]);
            return 1;
        }
    }
    printf("%.1f\n", (now() - start) / (double)texts.count);
    return 0;
}
