/*
 * Runs the timer's calibration on x86-64, whose cores are known to stop after a stalled access.
 * Prints what a recording would store for each kind of core, then any notice.
 *
 * Usage: calibrate SYSFS   whose MIDRs tell the kinds apart
 */
#include <stdio.h>

#include "record/timer/calibration.h"

#ifdef __x86_64__
void follow_links(const void *link);
extern const char links_start[], links_load[], links_skid_end[], links_end[];

__asm__(".pushsection .text\n"
        "follow_links: mfence\n"
        "links_start: inc %rcx; inc %rdx; inc %rsi\n"
        "links_load: mov (%rdi), %rax\n"
        "inc %rcx; inc %rdx; inc %rsi; inc %r8\n"
        "links_skid_end: inc %rcx; inc %rdx; inc %rsi; inc %r8\n"
        "mov %rax, %rdi; inc %rcx; test %rdi, %rdi; jnz links_start\n"
        "links_end: ret\n"
        ".popsection");

static void evict(const void *line)
{
    __builtin_ia32_clflush(line);
}

int main(int count, char **arguments)
{
    const struct hl_stalling_loop loop = {evict,      follow_links,   links_start,
                                          links_load, links_skid_end, links_end};
    struct hl_error error;
    struct hl_machine *machine =
        count == 2 ? hl_machine_open(&(struct hl_machine_options){.sysfs = arguments[1]}, &error)
                   : NULL;
    struct hl_calibration calibration = {0};
    struct hl_warnings notices = {0};
    bool done = machine && hl_calibrate(&calibration, machine, &loop);
    for (size_t i = 0; i < calibration.kinds.count; i++) {
        struct hl_buffer text = {0};
        hl_describe_core_kind(&calibration.kinds.items[i], &text, &notices);
        puts(hl_buffer_string(&text));
        hl_buffer_free(&text);
    }
    for (size_t i = 0; i < hl_warnings_count(&notices); i++)
        fprintf(stderr, "%s\n", hl_warnings_at(&notices, i));
    hl_warnings_free(&notices);
    hl_calibration_free(&calibration);
    hl_machine_close(machine);
    return !done;
}
#else
int main(void)
{
    return 1;
}
#endif
