/*
 * Follows a static program through the registers that `qemu-aarch64 -singlestep -d cpu,nochain`
 * logs. It checks what each instruction is said to write and compute, and the address that the
 * timer finds for a sample after it. Prints counts as JSON, and mistakes on standard error.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

bool replay(const char *program, FILE *log);
