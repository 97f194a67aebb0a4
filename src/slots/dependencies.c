#include "base/utf8.h"
#include "treeline/slots.h"

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static bool is_saved_as(const char *text, const char *saved)
{
    return strcmp(text, saved) == 0 || tli_utf8_mends_to(text, saved);
}

static bool is_met(const tl_dependency *installed, size_t count, tl_mismatch *wanted)
{
    for (size_t i = 0; i < count; i++) {
        if (!is_saved_as(or_empty(installed[i].name), wanted->name))
            continue;
        const char *version = or_empty(installed[i].version);
        if (!*wanted->saved || is_saved_as(version, wanted->saved))
            return true;
        if (!wanted->installed)
            wanted->installed = version;
    }
    return false;
}

size_t tl_header_check_dependencies(const tl_header *header, const tl_dependency *installed,
                                    size_t installed_count, tl_mismatch *mismatches,
                                    size_t capacity)
{
    size_t count = 0;
    for (size_t i = 0; header && i < header->dependency_count; i++) {
        const tl_dependency *saved = &header->dependencies[i];
        tl_mismatch wanted = {or_empty(saved->name), or_empty(saved->version), NULL};
        if (is_met(installed, installed_count, &wanted))
            continue;
        if (count < capacity)
            mismatches[count] = wanted;
        count++;
    }
    return count;
}
