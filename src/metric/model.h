/* Loads a CPU model's metrics from the catalog. */
#pragma once

#include "catalog/model.h"
#include "event/encoder.h"
#include "metric/set.h"

/* The model's catalog must outlive the library. */
bool hl_metric_library_add_model(struct hl_metric_library *library, const struct hl_model *model,
                                 struct hl_error *error);

/* The same without the vendor's, of which there can be hundreds. */
bool hl_metric_library_add_built_in(struct hl_metric_library *library, const struct hl_model *model,
                                    struct hl_error *error);

/* Lets `context` answer has_event() and identify raw codes with an encoder, which it borrows. */
void hl_metric_context_use_encoder(struct hl_metric_context *context, struct hl_encoder *encoder);
