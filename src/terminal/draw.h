/* Puts the browser on the screen. */
#pragma once

#include "terminal/state.h"

/* Call when the last step's results, search or order, the overlay or the screen's size change. */
void hl_lay_out(struct hl_browser *browser);

/* Returns how many lines there are to scroll in. */
size_t hl_draw(struct hl_browser *browser);

/* Changes only the last line. */
void hl_draw_progress(unsigned percent);

void hl_layout_free(struct hl_browser *browser);
