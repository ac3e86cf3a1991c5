/* Ties what was mapped to the binaries that hold its symbols, by path and build ID. */
#pragma once

#include "analysis/session/session.h"

/* Fills in the session's `objects` and `backing_labels`. No file is opened yet. */
bool hl_session_declare_binaries(struct hl_session *session, struct hl_error *error);
