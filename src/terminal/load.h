/* Scans for the last step on another thread, while this one watches the keyboard. */
#pragma once

#include "terminal/state.h"

/* Gives the last step its results. False if that failed or was cancelled; `message` says which. */
bool hl_load_step(struct hl_browser *browser);

/* Moves on to the live source's latest seconds. A key abandons this, so it acts on what was seen.
 */
void hl_load_latest(struct hl_browser *browser);

uint64_t hl_now_ms(void);
