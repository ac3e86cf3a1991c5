#include "record/jit_maps.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <time.h>

#include "process/attachments.h"
#include "process/records.h"
#include "record/live/jit_map.h"

enum {
    POLL_NANOSECONDS = 50000000,
    BYTES_IN_A_POLL = 2 << 20,
    LARGEST_MAP = 256 << 20,
    MOST_FOLLOWED = 256, /* each holds up to two descriptors */
};

struct hl_followed_map {
    struct hl_live_jit_map live;
    size_t bytes_copied;
};

void hl_jit_maps_note(struct hl_jit_maps *maps, const struct hl_record *record)
{
    struct hl_mmap_record mmap;
    if (maps->start == 0) {
        maps->start = (uint64_t)time(NULL);
        maps->followed_by_pid = hl_map_make(1, sizeof(bool));
    }
    if (record->type != HL_RECORD_MMAP2 || !hl_mmap_parse(record, &mmap) ||
        mmap.mode != HL_MODE_USER || !(mmap.protection & HL_PROTECTION_EXECUTE) ||
        hl_user_backing_kind(mmap.path, true, hl_mmap_is_anonymous(&mmap)) != HL_BACKING_JIT)
        return;
    bool *is_followed = hl_map_insert(&maps->followed_by_pid, &(uint64_t){mmap.pid}, NULL);
    if (!is_followed || *is_followed || !hl_array_reserve(&maps->followed, 1))
        return;
    if (maps->followed.count == MOST_FOLLOWED) {
        hl_warn(&maps->notices, "the JIT maps of only %d processes at once are stored",
                MOST_FOLLOWED);
        return;
    }
    struct hl_followed_map *map = &maps->followed.items[maps->followed.count++];
    map->bytes_copied = 0;
    hl_live_jit_map_open(&map->live, mmap.pid, maps->start);
    *is_followed = true;
}

static void copy_new_text(struct hl_jit_maps *maps, struct hl_followed_map *map, size_t most,
                          struct hl_packer *out)
{
    maps->text.size = 0;
    if (map->bytes_copied < LARGEST_MAP)
        hl_live_jit_map_read(&map->live, HL_MIN(most, LARGEST_MAP - map->bytes_copied),
                             &maps->text);
    map->bytes_copied += maps->text.size;
    if (maps->text.size > 0)
        hl_attach_jit_map(out, map->live.pid, map->live.process_start, maps->text.data,
                          maps->text.size);
}

static void stop_following(struct hl_jit_maps *maps, size_t index, struct hl_packer *out)
{
    struct hl_followed_map *map = &maps->followed.items[index];
    copy_new_text(maps, map, LARGEST_MAP, out);
    if (map->bytes_copied >= LARGEST_MAP)
        hl_warn(&maps->notices,
                "some JIT code has no names: only 256 MiB of process %" PRIu32 "'s map are stored",
                map->live.pid);
    /* So that a report does not take the stale map either. */
    if (map->live.is_stale)
        hl_attach_jit_map(out, map->live.pid, map->live.process_start, "", 0);
    *(bool *)hl_map_find(&maps->followed_by_pid, &(uint64_t){map->live.pid}) = false;
    hl_live_jit_map_close(&map->live);
    *map = maps->followed.items[--maps->followed.count];
}

void hl_jit_maps_poll(struct hl_jit_maps *maps, uint64_t now, struct hl_packer *out)
{
    bool is_due = now - maps->last_poll >= POLL_NANOSECONDS;
    if (is_due)
        maps->last_poll = now;
    for (size_t i = maps->followed.count; is_due && i-- > 0;) {
        struct hl_followed_map *map = &maps->followed.items[i];
        if (kill((pid_t)map->live.pid, 0) != 0 && errno == ESRCH)
            stop_following(maps, i, out);
        else
            copy_new_text(maps, map, BYTES_IN_A_POLL, out);
    }
}

void hl_jit_maps_finish(struct hl_jit_maps *maps, struct hl_packer *out,
                        struct hl_warnings *notices)
{
    while (maps->followed.count > 0)
        stop_following(maps, maps->followed.count - 1, out);
    hl_warnings_merge(notices, &maps->notices);
}

void hl_jit_maps_free(struct hl_jit_maps *maps)
{
    for (size_t i = 0; i < maps->followed.count; i++)
        hl_live_jit_map_close(&maps->followed.items[i].live);
    hl_array_free(&maps->followed);
    hl_map_free(&maps->followed_by_pid);
    hl_buffer_free(&maps->text);
    hl_warnings_free(&maps->notices);
}
