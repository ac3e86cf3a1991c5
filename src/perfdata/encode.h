/* The reverse of perfdata/records.h. Each appends one record; false if it does not fit in one. */
#pragma once

#include "perfdata/records.h"
#include "sample/encode.h"

/* Whose trailer a kernel record gets, and what goes in it. */
struct hl_record_origin {
    const struct hl_sample_layout *layout;
    struct hl_sample_id id;
};

bool hl_mmap_encode(struct hl_packer *out, enum hl_record_type type,
                    const struct hl_mmap_record *mmap, const struct hl_record_origin *origin);
bool hl_comm_encode(struct hl_packer *out, const struct hl_comm_record *comm,
                    const struct hl_record_origin *origin);
bool hl_task_encode(struct hl_packer *out, enum hl_record_type type,
                    const struct hl_task_record *task, const struct hl_record_origin *origin);
bool hl_lost_encode(struct hl_packer *out, enum hl_record_type type,
                    const struct hl_lost_record *lost, const struct hl_record_origin *origin);
bool hl_ksymbol_encode(struct hl_packer *out, const struct hl_ksymbol_record *ksymbol,
                       const struct hl_record_origin *origin);
bool hl_deferred_callchain_encode(struct hl_packer *out,
                                  const struct hl_deferred_callchain_record *deferred,
                                  const struct hl_record_origin *origin);
bool hl_build_id_encode(struct hl_packer *out, const struct hl_recorded_build_id *build_id);
