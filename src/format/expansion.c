#include "format/expansion.h"

enum {
    FACTOR = 64
};

static uint64_t if_long(size_t size)
{
    return size > TLI_LONG_NAME ? size : 0;
}

uint64_t tli_layout_expansion(const tl_layout *layout)
{
    size_t bases = 0;
    for (size_t i = 0; i < layout->base_count; i++)
        bases += strlen(layout->bases[i].name) + 1;
    uint64_t spelt = if_long(strlen(layout->class_name)) + if_long(bases);
    for (size_t i = 0; i < layout->field_count; i++)
        spelt += if_long(strlen(layout->fields[i].name));
    return spelt;
}

/* Returns the value's end. */
static const uint8_t *expand(tli_expansion *expansion, const tl_text *names, const uint8_t *at,
                             bool is_name)
{
    tli_head head = tli_head_at(at);
    bool is_struct = head.major == TLI_TAG && head.argument == TLI_TAG_STRUCT;
    if (head.major == TLI_TAG && !is_struct)
        return expand(expansion, names, head.next, head.argument == TLI_TAG_NAME);
    if (is_struct)
        head = tli_head_at(head.next);
    if (is_name && head.major == TLI_UNSIGNED)
        expansion->spelt += if_long(names[head.argument].size);
    uint64_t count = head.major == TLI_MAP    ? 2 * head.argument
                     : head.major == TLI_LIST ? head.argument
                                              : 0;
    at = head.next;
    for (uint64_t i = 0; i < count; i++)
        at = expand(expansion, names, at, is_struct && i % 2 == 0);
    return at;
}

void tli_expand_node(tli_expansion *expansion, const tl_text *names, const tl_layout *layout,
                     uint32_t slot, const uint8_t *fields)
{
    const uint8_t *at = fields;
    for (size_t i = 0; i < layout->field_count; i++)
        at = expand(expansion, names, at, layout->fields[i].type == TL_TYPE_NAME);
    expansion->spelt += slot ? if_long(names[slot - 1].size) : 0;
    expansion->stored += (size_t)(at - fields);
}

bool tli_check_expansion(const tli_expansion *expansion, const tl_limits *limits, tl_error *error)
{
    return expansion->spelt <= limits->schema_size + FACTOR * expansion->stored ||
           tli_fail_limit(error, "the size of long names, counted at each use,", "schema_size",
                          limits->schema_size);
}
