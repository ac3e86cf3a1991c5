#include "symbols/typing/fingerprints.h"

#include "base/map.h"

static uint64_t hash(uint64_t kind, uint64_t first, uint64_t second)
{
    return hl_hash_mix(hl_hash_mix(hl_hash_mix(hl_hash_mix(1, kind), first), second), 0);
}

uint64_t hl_fingerprint_unknown(uint32_t value)
{
    return hash(HL_CODE_OTHER, value, 0);
}

uint64_t hl_fingerprint_load(uint32_t memory_version, uint64_t address, uint64_t size)
{
    return hash(HL_CODE_MOVE, address, hl_hash_mix(memory_version, size));
}

uint64_t hl_fingerprint_operate(enum hl_code_operation operation, uint64_t left, uint64_t right)
{
    if (operation == HL_CODE_ADD)
        return left + right;
    if (operation == HL_CODE_SUBTRACT)
        return left - right;
    if (operation == HL_CODE_MULTIPLY)
        return left * right;
    if (operation == HL_CODE_SHIFT_LEFT && right < 32)
        return left << right;
    bool commutes = operation >= HL_CODE_AND && operation <= HL_CODE_XOR;
    return commutes && left > right ? hash(operation, right, left) : hash(operation, left, right);
}
