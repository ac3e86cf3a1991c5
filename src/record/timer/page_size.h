/* Whether an address of another process lies in a huge page. Linux tells since 6.7. */
#pragma once

#include <stdint.h>

/* HL_TIMER_BASE_PAGE or HL_TIMER_HUGE_PAGE, as the page is now; 0 when that is not known. */
uint8_t hl_page_size_flag(uint32_t tid, uint64_t address);
