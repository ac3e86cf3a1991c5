#include "record/timer/page_map.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "sample/timer_access.h"

/* The kernel's PAGEMAP_SCAN, which older headers lack. Unlike smaps, it walks only one page. */
struct page_scan {
    uint64_t size, flags, start, end, walk_end, regions, region_count, most_pages;
    uint64_t inverted, all_of, any_of, wanted;
};

struct scanned_pages {
    uint64_t start, end, categories;
};

#define SCAN_PAGES _IOWR('f', 16, struct page_scan)

enum { IS_PRESENT = 1 << 3, IS_HUGE = 1 << 6 };

enum { ENTRY_EXCLUSIVE_BIT = 56, ENTRY_FILE_BIT = 61, ENTRY_PRESENT_BIT = 63 };

void hl_page_map_close(struct hl_page_map *map)
{
    if (map->pid != 0)
        close(map->descriptor);
    map->pid = 0;
}

static bool open_map(struct hl_page_map *map, uint32_t pid, uint32_t tid)
{
    if (pid == 0 || map->pid == pid)
        return pid != 0;
    hl_page_map_close(map);
    char path[sizeof("/proc/4294967295/pagemap")];
    snprintf(path, sizeof(path), "/proc/%" PRIu32 "/pagemap", tid);
    map->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    map->pid = map->descriptor >= 0 ? pid : 0;
    return map->pid != 0;
}

uint8_t hl_page_size_flag(struct hl_page_map *map, uint32_t pid, uint32_t tid, uint64_t address)
{
    if (!open_map(map, pid, tid))
        return 0;
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), start = address - address % page;
    struct scanned_pages found = {0};
    struct page_scan scan = {
        .size = sizeof(scan),
        .start = start,
        .end = start + page,
        .regions = (uintptr_t)&found,
        .region_count = 1,
        .all_of = IS_PRESENT,
        .wanted = IS_HUGE,
    };
    /* After an exec the descriptor shows nothing, so the next call opens the map again. */
    if (ioctl(map->descriptor, SCAN_PAGES, &scan) != 1) {
        hl_page_map_close(map);
        return 0;
    }
    return found.categories & IS_HUGE ? HL_TIMER_HUGE_PAGE : HL_TIMER_BASE_PAGE;
}

bool hl_is_resident(struct hl_page_map *map, uint32_t pid, uint32_t tid, uint64_t address,
                    size_t size)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), entry;
    if (address % page + size > page || !open_map(map, pid, tid))
        return false;
    if (pread(map->descriptor, &entry, sizeof(entry), (off_t)(address / page * sizeof(entry))) !=
        sizeof(entry)) {
        hl_page_map_close(map);
        return false;
    }
    /* A read from outside would make the kernel copy a page that is shared since a fork. */
    return entry >> ENTRY_PRESENT_BIT & (entry >> ENTRY_EXCLUSIVE_BIT | entry >> ENTRY_FILE_BIT);
}
