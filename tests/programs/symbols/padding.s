/* A DWARF unit of 17 MiB, which makes .debug_info large enough to be read unit by unit. */
    .section .debug_abbrev
abbreviations:
    .byte 1, 0x11, 1, 0, 0             /* compile_unit, with children */
    .byte 2, 0x27, 0, 0x1c, 0x04, 0, 0 /* constant, with a const_value as block4 */
    .byte 0

    .section .debug_info
    .long 2f - 1f
1:  .short 4
    .long abbreviations
    .byte 8, 1, 2
    .long 17 << 20
    .zero 17 << 20
    .byte 0
2:

    .section .note.GNU-stack, ""
