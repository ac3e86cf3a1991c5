/* What the kernel tells of a page of another process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Opening a process's page map costs more than asking it, so the last one stays open. */
struct hl_page_map {
    uint32_t pid; /* 0 while it is closed */
    int descriptor;
};

/* HL_TIMER_BASE_PAGE or HL_TIMER_HUGE_PAGE, as it is now; 0 when not known, as before Linux 6.7. */
uint8_t hl_page_size_flag(struct hl_page_map *map, uint32_t pid, uint32_t tid, uint64_t address);

/* Whether the bytes lie in one page that can be read without a fault or a copy. */
bool hl_is_resident(struct hl_page_map *map, uint32_t pid, uint32_t tid, uint64_t address,
                    size_t size);

void hl_page_map_close(struct hl_page_map *map);
