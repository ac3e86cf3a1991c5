/* The terminal browser. It computes nothing: each view is a scan with collectors and conditions. */
#pragma once

#include "terminal/source.h"

/* Returns when the user quits. Call hl_screen_check before, and raise any caught signal after. */
bool hl_browse(struct hl_browser_source *source, struct hl_error *error);
