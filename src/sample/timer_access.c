#include "sample/timer_access.h"

#include <endian.h>
#include <string.h>

#include "sample/data_source.h"

enum { VERSION_BYTE, OUTCOME_BYTE, SIZE_BYTE, FLAGS_BYTE, DISTANCE_BYTES, HAS_IP_BYTE = 8 };
enum { FIRST_VERSION_SIZE = 4, SECOND_VERSION_SIZE = 12 };

uint64_t hl_timer_data_source(const struct hl_timer_access *access)
{
    if (access->op == 0)
        return HL_SOURCE_NOT_AVAILABLE;
    uint64_t known = HL_SOURCE_MASK(HL_SOURCE_OP) | HL_SOURCE_MASK(HL_SOURCE_LOCK);
    return (HL_SOURCE_NOT_AVAILABLE & ~known) | HL_SOURCE(HL_SOURCE_OP, access->op) |
           HL_SOURCE(HL_SOURCE_LOCK, access->locked ? HL_LOCK_LOCKED : 0);
}

size_t hl_timer_pack(const struct hl_timer_access *access, uint8_t raw[HL_TIMER_RAW_SIZE])
{
    memset(raw, 0, HL_TIMER_RAW_SIZE);
    raw[VERSION_BYTE] = access->return_address ? 3 : 2;
    raw[OUTCOME_BYTE] = (uint8_t)access->outcome;
    raw[SIZE_BYTE] = access->size;
    raw[FLAGS_BYTE] = access->flags;
    uint32_t distance = htole32((uint32_t)access->access_distance);
    memcpy(raw + DISTANCE_BYTES, &distance, sizeof(distance));
    raw[HAS_IP_BYTE] = access->has_access_ip;
    uint64_t return_address = htole64(access->return_address);
    memcpy(raw + SECOND_VERSION_SIZE, &return_address, sizeof(return_address));
    return return_address ? HL_TIMER_RAW_SIZE : SECOND_VERSION_SIZE;
}

bool hl_timer_unpack(uint64_t address, uint64_t data_source, const uint8_t *raw, size_t raw_size,
                     struct hl_timer_access *access)
{
    if (raw_size < FIRST_VERSION_SIZE || raw[VERSION_BYTE] == 0)
        return false;

    /* An outcome from a later release is not trusted with an address. */
    enum hl_timer_outcome outcome = raw[OUTCOME_BYTE] < HL_TIMER_OUTCOME_COUNT
                                        ? (enum hl_timer_outcome)raw[OUTCOME_BYTE]
                                        : HL_TIMER_UNSUPPORTED;
    *access = (struct hl_timer_access){
        .address = outcome <= HL_TIMER_OBJECT_ONLY ? address : 0,
        .outcome = outcome,
        .flags = raw[FLAGS_BYTE],
        .size = raw[SIZE_BYTE],
        .op = (uint8_t)(hl_source_get(data_source, HL_SOURCE_OP) & ~HL_OP_NOT_AVAILABLE),
        .locked = hl_source_get(data_source, HL_SOURCE_LOCK) == HL_LOCK_LOCKED,
    };
    if (raw[VERSION_BYTE] > 1 && raw_size >= SECOND_VERSION_SIZE && raw[HAS_IP_BYTE] & 1) {
        uint32_t distance;
        memcpy(&distance, raw + DISTANCE_BYTES, sizeof(distance));
        access->access_distance = (int32_t)le32toh(distance);
        access->has_access_ip = true;
    }
    if (raw[VERSION_BYTE] > 2 && raw_size >= HL_TIMER_RAW_SIZE) {
        memcpy(&access->return_address, raw + SECOND_VERSION_SIZE, sizeof(uint64_t));
        access->return_address = le64toh(access->return_address);
    }
    return true;
}

const char *hl_timer_outcome_name(enum hl_timer_outcome outcome)
{
    static const char *const names[HL_TIMER_OUTCOME_COUNT] = {
        [HL_TIMER_ADDRESS] = "got an address",
        [HL_TIMER_OBJECT_ONLY] = "named the object but not the address",
        [HL_TIMER_NO_ACCESS] = "followed no memory access",
        [HL_TIMER_AFTER_JUMP] = "followed a jump, call or return",
        [HL_TIMER_OVERWRITTEN] = "lost a register of the address",
        [HL_TIMER_UNSUPPORTED] = "needed registers that are not sampled",
        [HL_TIMER_UNKNOWN_CODE] = "ran code that could not be decoded",
        [HL_TIMER_NO_REGISTERS] = "had no 64-bit registers",
        [HL_TIMER_IN_KERNEL] = "ran in the kernel",
        [HL_TIMER_BETWEEN_ACCESSES] = "lay between two accesses, either of which may have stalled",
    };
    return names[outcome];
}
