/* Keys for who ran, where and when. */
#pragma once

#include "analysis/keys/key.h"

extern const struct hl_key hl_comm_key, hl_pid_key, hl_tid_key, hl_cpu_key, hl_node_key,
    hl_socket_key, hl_time_key;
