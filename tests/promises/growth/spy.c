/* Linked into the grown library with --wrap. It tells of each struct that the library takes in with
 * its last member set. */
#include "base/sized.h"

#include <stdio.h>

bool __real_tli_copy_sized(void *to, const void *from, size_t size, size_t first_size,
                           const char *name, tl_error *error);

bool __wrap_tli_copy_sized(void *to, const void *from, size_t size, size_t first_size,
                           const char *name, tl_error *error)
{
    bool taken = __real_tli_copy_sized(to, from, size, first_size, name, error);
    if (((const unsigned char *)to)[size - 1] != 0)
        printf("received %s\n", name);
    return taken;
}
