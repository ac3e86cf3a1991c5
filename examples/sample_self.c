/*
 * Samples one part of this program, and says which data it waited for.
 *
 *     cc -O2 -g sample_self.c $(pkg-config --cflags --libs hwlens-profile)
 */
#include <hwlens/profile.h>
#include <stdio.h>

enum { WORDS = 1 << 23, STEPS = 1 << 25 };

static volatile uint64_t lookup_table[WORDS];

static void look_up_at_random(void)
{
    for (uint64_t step = 0, state = 1; step < STEPS; step++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        (void)lookup_table[(state >> 33) % WORDS];
    }
}

static int fail(const struct hwlens_error *error)
{
    fprintf(stderr, "%s\n", error->message);
    return 1;
}

int main(void)
{
    for (size_t at = 0; at < WORDS; at++)
        lookup_table[at] = at;

    struct hwlens_error error;
    struct hwlens_sampler_options options = {.size = sizeof(options), .path = "self.data"};
    struct hwlens_sampler *sampler = hwlens_sampler_start(&options, &error);
    if (!sampler)
        return fail(&error);
    printf("source: %s\n", hwlens_sampler_source(sampler));
    look_up_at_random();
    if (hwlens_sampler_stop(sampler, &error) != HWLENS_OK)
        return fail(&error);

    struct hwlens_recording *recording = hwlens_recording_open(options.path, NULL, &error);
    struct hwlens_table *report = recording ? hwlens_report(recording, "data", 3, &error) : NULL;
    hwlens_recording_close(recording);
    if (!report)
        return fail(&error);
    for (size_t row = 0; row < hwlens_table_rows(report); row++)
        printf("%5.1f%% %s\n", hwlens_table_number(report, row, "percent"),
               hwlens_table_text(report, row, "data"));
    hwlens_table_free(report);
    return 0;
}
