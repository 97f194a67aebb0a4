/* UTF-8 as RFC 3629 defines it: no overlong forms, no surrogates, nothing past U+10FFFF. */
#ifndef TLI_UTF8_H
#define TLI_UTF8_H

#include "treeline/base.h"

/* The size of the character at `at`, which is before `end`; zero if it is not one. */
size_t tli_utf8_character(const uint8_t *at, const uint8_t *end);

#endif
