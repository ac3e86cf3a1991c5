/* What each key does. */
#pragma once

#include "terminal/state.h"

/* `page` is how many lines the screen scrolls by. */
void hl_take_key(struct hl_browser *browser, int key, size_t page);
