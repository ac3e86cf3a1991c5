/* An SPE packet in the labels that perf prints: "LAT 337 ISSUE". */
#pragma once

#include "sample/spe_packet.h"

void hl_spe_add_text(struct hl_buffer *out, const struct hl_spe_packet *packet);
