/* A CPU model's metrics: loading them from the catalog, and checking them against its events. */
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

/* Called for each metric at fault. Returning false ends the check. */
typedef bool hl_metric_fault(void *data, const struct hl_metric_definition *metric,
                             const char *reason);

/*
 * Checks that each metric of the model parses, has no cycle, and names only events that encode,
 * whatever the literals turn out to be. `checked` receives the number of metrics.
 */
bool hl_metric_check_model(const struct hl_model *model, hl_metric_fault *report, void *data,
                           size_t *checked, struct hl_error *error);
