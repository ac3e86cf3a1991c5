/* Keys for perf's views of the data address. */
#pragma once

#include "analysis/keys/key.h"

extern const struct hl_key hl_data_symbol_key, hl_data_dso_key, hl_cache_line_key,
    hl_physical_address_key, hl_page_size_key, hl_code_page_size_key, hl_data_node_key;
