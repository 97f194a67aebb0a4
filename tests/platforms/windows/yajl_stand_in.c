/* Lets the command link without yajl. Only `pack` and `diff` call it, and they are not run. */
#include <stdio.h>
#include <stdlib.h>

#define ABSENT(name)                                                                               \
    void name(void)                                                                                \
    {                                                                                              \
        fputs(#name ": this test build has no yajl\n", stderr);                                    \
        abort();                                                                                   \
    }

ABSENT(yajl_alloc)
ABSENT(yajl_config)
ABSENT(yajl_free)
ABSENT(yajl_free_error)
ABSENT(yajl_get_bytes_consumed)
ABSENT(yajl_get_error)
ABSENT(yajl_parse)
