#pragma once

/* The page's findings, heat map and flame graph cover the first events only. */
enum { HL_PAGE_MOST_EVENTS = 8 };
