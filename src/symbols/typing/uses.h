/* Claims from what happens to an untyped pointer: it is stored, passed or returned as a typed one.
 */
#pragma once

#include "symbols/typing/solver.h"

/* For a solver that has run. False when memory runs out. */
bool hl_claim_by_uses(struct hl_solver *solver);
