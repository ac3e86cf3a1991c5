/* One line on standard error that redraws itself. */
#pragma once

#include "base/progress.h"

/* Appears only on a terminal, and only once the work has taken a moment. */
struct hl_progress hl_progress_bar(void);

/* Messages and tables do this themselves. */
void hl_progress_bar_erase(void);
