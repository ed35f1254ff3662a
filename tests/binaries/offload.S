/* An offload executable: a host with gathers, around the card's files. With ICC_NAME it is laid
 * out as by ICC, else as by GCC. Never run. */
#include "x86.s"

.section .rodata
    .ascii "\177ELF, but only in a message"
    .incbin "knc.o"

#if defined ICC_NAME
    .balign 8
    .quad 2f - 1f
    .asciz ICC_NAME
#else
.section .gnu.offload_images, "a"
#endif
#if defined CARD
1:  .incbin CARD
2:
#endif
    .ascii "what follows"
