/* Building a file into the library. */
#ifndef ZG_BASE_EMBED_H
#define ZG_BASE_EMBED_H

/* Defines `name`, the file's bytes, and `name_end`, the zero byte that follows them. */
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a declarator
#define ZG_EMBED(name, path)                                                                       \
    __asm__(".pushsection .rodata\n.globl " #name ", " #name "_end\n"                              \
            ".hidden " #name ", " #name "_end\n" #name ": .incbin \"" path "\"\n" #name            \
            "_end: .byte 0\n.popsection");                                                         \
    extern const char name[], name##_end[]
// NOLINTEND(bugprone-macro-parentheses)

#endif
