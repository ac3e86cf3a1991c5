/* The reverse of sample/layout.h. */
#pragma once

#include "sample/layout.h"

/* Appends a SAMPLE record with the layout's fields. False if it does not fit in one. */
bool hl_sample_encode(struct hl_packer *out, const struct hl_sample_layout *layout,
                      const struct hl_sample *sample);

/* Appends the trailer, if the layout has one, to a record that is being written. */
void hl_sample_id_encode(struct hl_packer *out, const struct hl_sample_layout *layout,
                         const struct hl_sample_id *id);

void hl_put_words(struct hl_packer *out, const struct hl_words *words);
