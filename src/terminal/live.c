#include "terminal/live.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "terminal/browser.h"
#include "terminal/screen.h"

struct copy {
    int descriptor; /* or -1 */
    struct hl_window_extent extent;
    bool is_final;
};

struct live {
    struct hl_live_source source;
    struct hl_window_sampler *sampler;
    const char *wanted_path;
    char save_path[PATH_MAX];
    struct copy shown, latest;
};

static void drop(struct copy *copy)
{
    if (copy->descriptor >= 0)
        close(copy->descriptor);
    copy->descriptor = -1;
}

static struct hl_session *open_latest(struct hl_live_source *source, struct hl_error *error)
{
    struct live *live = (struct live *)source;
    struct copy *copy = &live->latest;
    drop(copy);
    if ((copy->descriptor = memfd_create("hwlens-window", MFD_CLOEXEC)) < 0) {
        hl_error_set_errno(error, "cannot keep the samples in memory");
        return NULL;
    }
    char path[sizeof("/proc/self/fd/2147483647")];
    snprintf(path, sizeof(path), "/proc/self/fd/%d", copy->descriptor);
    /* One worker, since the program needs the CPUs more. */
    return hl_window_sampler_write(live->sampler, path, &copy->extent, &copy->is_final, error)
               ? hl_session_open(&(struct hl_session_options){path, .workers = 1}, error)
               : NULL;
}

static void choose_save_path(struct live *live)
{
    struct stat status;
    snprintf(live->save_path, sizeof(live->save_path), "%s", live->wanted_path);
    for (unsigned number = 1; lstat(live->save_path, &status) == 0; number++)
        snprintf(live->save_path, sizeof(live->save_path), "%s.%u", live->wanted_path, number);
}

static void adopt(struct hl_live_source *source)
{
    struct live *live = (struct live *)source;
    const struct hl_workload *workload = &live->sampler->workload;
    drop(&live->shown);
    live->shown = live->latest;
    live->latest.descriptor = -1;
    source->is_final = live->shown.is_final;
    source->is_saved = false;
    choose_save_path(live);

    double seconds = (double)(live->shown.extent.last_time - live->shown.extent.first_time) / 1e9;
    char *status = source->status;
    if (!source->is_final)
        snprintf(status, sizeof(source->status), "last %.1f s", seconds);
    else if (workload->finished)
        snprintf(status, sizeof(source->status), "ended with status %d, last %.1f s",
                 workload->exit_status, seconds);
    else
        snprintf(status, sizeof(source->status), "%s, last %.1f s",
                 live->sampler->has_failed ? "sampling failed" : "ended", seconds);
}

static bool copy_file(int from, int to)
{
    off_t offset = 0;
    ssize_t sent;
    while ((sent = sendfile(to, from, &offset, INT_MAX)) > 0)
        continue;
    return close(to) == 0 && sent == 0;
}

static const char *save(struct hl_live_source *source, struct hl_error *error)
{
    struct live *live = (struct live *)source;
    choose_save_path(live);
    int file = open(live->save_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    source->is_saved = file >= 0 && copy_file(live->shown.descriptor, file);
    if (source->is_saved)
        return live->save_path;
    hl_error_set_errno(error, "cannot write %s", live->save_path);
    if (file >= 0)
        unlink(live->save_path);
    return NULL;
}

bool hl_browse_live(struct hl_browser_source *source, struct hl_window_sampler *sampler,
                    const char *save_path, struct hl_error *error)
{
    struct live live = {{open_latest, adopt, save, .save_path = live.save_path},
                        sampler,
                        save_path,
                        .shown = {-1},
                        .latest = {-1}};
    pthread_t thread;
    if (!hl_start_thread(&thread, hl_window_sampler_run, sampler, error))
        return false;
    source->live = &live.source;
    bool done = (source->session = open_latest(&live.source, error)) != NULL;
    if (done) {
        adopt(&live.source);
        done = hl_browse(source, error);
    }
    source->live = NULL;
    atomic_store(&sampler->must_stop, true);
    pthread_join(thread, NULL);
    drop(&live.shown);
    drop(&live.latest);
    if (done && sampler->has_failed)
        *error = sampler->failure;
    return done && !sampler->has_failed;
}
