/* Whether an address of another process lies in a huge page. Linux tells since 6.7. */
#pragma once

#include <stdint.h>

/* Opening a process's page map costs more than asking it, so the last one stays open. */
struct hl_page_map {
    uint32_t pid; /* 0 while it is closed */
    int descriptor;
};

/* HL_TIMER_BASE_PAGE or HL_TIMER_HUGE_PAGE, as the page is now; 0 when that is not known. */
uint8_t hl_page_size_flag(struct hl_page_map *map, uint32_t pid, uint32_t tid, uint64_t address);

void hl_page_map_close(struct hl_page_map *map);
