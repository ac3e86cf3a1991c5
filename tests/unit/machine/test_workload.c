#include <sys/wait.h>
#include <unistd.h>

#include "machine/workload.h"
#include "support/test.h"

static struct hl_workload prepare(const char *program, const char *script, const char *argument)
{
    const char *const arguments[] = {program, "-c", script, argument, NULL};
    struct hl_workload workload;
    struct hl_error error;
    struct hl_workload_options options = {.arguments = (char *const *)arguments};
    assert_succeeds(hl_workload_prepare(&workload, &options, &error), error);
    return workload;
}

static int status_of(const char *script)
{
    struct hl_workload workload = prepare("sh", script, NULL);
    struct hl_error error;
    assert_succeeds(hl_workload_release(&workload, &error), error);
    hl_workload_wait(&workload);
    return workload.exit_status;
}

TEST(the_status_is_a_shells)
{
    assert_int_equal(status_of("exit 7"), 7);
    assert_int_equal(status_of("kill -KILL $$"), 128 + SIGKILL);

    struct hl_error error;
    struct hl_workload workload = prepare("no-such-command", NULL, NULL);
    assert_false(hl_workload_release(&workload, &error));
    assert_contains(error.message, "no-such-command");
    assert_int_equal(workload.exit_status, 127);
}

TEST(a_held_command_never_runs_unless_released)
{
    const char *mark = test_path("ran");
    struct hl_workload workload = prepare("sh", ": >\"$0\"", mark);
    assert_false(hl_workload_poll(&workload));

    /* As when this process dies. */
    close(workload.channel);
    hl_workload_wait(&workload);
    assert_int_equal(workload.exit_status, 126);
    assert_int_not_equal(access(mark, F_OK), 0);
}

TEST(a_stopped_command_is_not_left_behind)
{
    struct hl_workload workload = prepare("sh", "kill -STOP $$", NULL);
    struct hl_error error;
    assert_succeeds(hl_workload_release(&workload, &error), error);
    siginfo_t stop;
    assert_int_equal(waitid(P_PID, (id_t)workload.pid, &stop, WSTOPPED), 0);
    hl_workload_end(&workload);
    assert_true(workload.finished);
    assert_int_equal(workload.signal_number, SIGTERM);
}

RUN_TESTS(cmocka_unit_test(the_status_is_a_shells),
          cmocka_unit_test(a_held_command_never_runs_unless_released),
          cmocka_unit_test(a_stopped_command_is_not_left_behind))
