#include "base/sized.h"

enum {
    /* No struct will come near this, so a larger size was never initialised. */
    LARGEST_STRUCT = 4096
};

static bool is_zero(const uint8_t *bytes, size_t from, size_t to)
{
    while (from < to && bytes[from] == 0)
        from++;
    return from >= to;
}

bool tli_copy_sized(void *to, const void *from, size_t size, size_t first_size, const char *name,
                    tl_error *error)
{
    memset(to, 0, size);
    memcpy(to, &size, sizeof size);
    if (!from)
        return true;
    size_t given;
    memcpy(&given, from, sizeof given);
    given = given ? given : first_size;
    if (given < first_size || given > LARGEST_STRUCT)
        return tli_fail(error, TL_ERR_USAGE, "%s.struct_size is %zu; set it to sizeof(%s), or zero",
                        name, given, name);
    memcpy((size_t *)to + 1, (const size_t *)from + 1, TLI_MIN(given, size) - sizeof size);
    return is_zero(from, size, given) ||
           tli_fail(error, TL_ERR_VERSION, "a %s sets a member that Treeline %s does not have",
                    name, tl_version());
}
