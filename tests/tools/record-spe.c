/*
 * Records a real program, with heap tracking, on a machine whose Arm SPE is simulated. Each line
 * that the program prints through heap_probe.h becomes a load. Stopping the event is slow here, so
 * that the recorder seldom does it and the samples come late. FILE.window gets what `top` would
 * read. Usage: record-spe FILE PROGRAM...
 */
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "perfdata/writer.h"
#include "record/existing.h"
#include "record/window/window.h"
#include "support/fake_spe.h"

enum { DRAM = 14, LATENCY = 300, DISABLING_MICROSECONDS = 3000 };
#define WINDOW_NS UINT64_C(600000000000)

static struct hl_error error;
static uint64_t newest; /* when records last reached the window */

static void require(bool condition)
{
    if (!condition) {
        fprintf(stderr, "record-spe: %s\n", error.message);
        exit(1);
    }
}

static pid_t start(char **command, char *const *environment, int channel)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, STDOUT_FILENO);
    require(posix_spawn(&child, command[0], &actions, NULL, command, environment) == 0 ||
            hl_fail(&error, HL_ERROR_NOT_FOUND, "cannot run the program"));
    posix_spawn_file_actions_destroy(&actions);
    close(channel);
    return child;
}

static void put_mappings(struct fake_spe *spe, const struct hl_recorder *recorder, pid_t child)
{
    struct hl_packer records = {0};
    struct hl_survey survey = {hl_machine_open(NULL, &error),
                               hl_transcript_origin(&recorder->transcript), &records};
    require(survey.machine);
    hl_survey_thread(&survey, child);
    /* The first record is a made-up fork, which would end the tracking of the process. */
    size_t fork_size = hl_load_u16(records.bytes.data + 6, false);
    fake_spe_put(
        spe, 0,
        &(struct hl_buffer){records.bytes.data + fork_size, records.bytes.size - fork_size});
    hl_survey_free(&survey);
    hl_machine_close(survey.machine);
    hl_buffer_free(&records.bytes);
}

static void follow(struct fake_spe *spe, struct hl_recorder *recorder, pid_t child, int channel)
{
    fake_spe_exec(spe);
    fake_spe_switch(spe, 0, (uint32_t)child, (uint32_t)child);
    for (bool has_mappings = false;;) {
        char line[256] = "";
        require(hl_recorder_drain(recorder, &error));
        if (poll(&(struct pollfd){channel, POLLIN}, 1, 1) == 0)
            continue;
        if (recv(channel, line, sizeof(line) - 1, 0) <= 0)
            return;
        if (!has_mappings)
            put_mappings(spe, recorder, child);
        has_mappings = true;
        uint64_t address = strtoull(strrchr(line, ' '), NULL, 16);
        fake_spe_sample(spe, 0, (struct fake_spe_access){0x1000, address, false, LATENCY, DRAM});
        send(channel, "", 1, MSG_NOSIGNAL);
    }
}

static void add_to_window(void *context, const struct hl_buffer *records)
{
    struct hl_window *window = context;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    newest = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    hl_window_add(window, records, newest);
}

static void write_window(const struct hl_window *window, struct hl_recorder *recorder,
                         const char *recording)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s.window", recording);
    struct hl_writer *writer =
        hl_writer_open(path, &(struct hl_writer_options){0}, &recorder->features,
                       &recorder->transcript.events, &error);
    require(writer);
    hl_window_copy(window, newest, hl_writer_records(writer));
    require(hl_writer_finish(writer, &error));
    hl_writer_free(writer);
}

int main(int argc, char **argv)
{
    require(argc > 2 || hl_fail(&error, HL_ERROR_USAGE, "usage: record-spe FILE PROGRAM..."));
    struct fake_spe spe;
    fake_spe_init(&spe, false);
    spe.has_real_clock = true;
    spe.disabling_microseconds = DISABLING_MICROSECONDS;
    struct hl_catalog *catalog = hl_catalog_open_file(NULL, &error);
    struct hl_sampling_request request = {spe.fake->machine,
                                          hl_encoder_open(catalog, NULL, spe.fake->machine, &error),
                                          HL_SAMPLING_HARDWARE, .command_pid = getpid()};
    struct hl_recorder_options options = {argv[1], .heap = hl_heap_tracking_start(argv[2], &error)};
    struct hl_recorder recorder = {0};
    struct hl_window window = {&recorder, WINDOW_NS};
    options.observe = add_to_window;
    options.observer_context = &window;
    require(options.heap && hl_recorder_open(&recorder, &request, &options, &error) &&
            hl_recorder_start(&recorder, &error) &&
            hl_destination_commit(&recorder.destination, &error));

    int ends[2], status;
    require(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ||
            hl_fail_errno(&error, "cannot make a socket"));
    pid_t child = start(argv + 2, hl_heap_tracking_environment(options.heap), ends[1]);
    follow(&spe, &recorder, child, ends[0]);
    waitpid(child, &status, 0);
    require(hl_recorder_finish(&recorder, &error));
    write_window(&window, &recorder, argv[1]);

    hl_window_free(&window);
    hl_recorder_close(&recorder);
    hl_heap_tracking_free(options.heap);
    hl_encoder_close(request.encoder);
    hl_catalog_close(catalog);
    fake_machine_free(spe.fake);
    return status != 0;
}
