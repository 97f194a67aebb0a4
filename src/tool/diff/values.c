#include "diff/values.h"

#include "shell/console.h"
#include "support/escape.h"
#include "text/forms.h"

typedef TLI_ARRAY(const json *) token_list;

static int compare_tokens(const json *a, const json *b)
{
    for (const json *end = json_after(a); a < end; a++, b++) {
        if (a->kind != b->kind)
            return a->kind < b->kind ? -1 : 1;
        int order = a->kind < JSON_ARRAY ? texts_compare(json_text(a), json_text(b))
                                         : (a->size > b->size) - (a->size < b->size);
        if (order != 0)
            return order;
    }
    return 0;
}

/* Repeated keys stay in their order. */
static int by_key(const void *first, const void *second)
{
    const json *a = *(const json *const *)first;
    const json *b = *(const json *const *)second;
    int order = compare_tokens(a, b);
    return order != 0 ? order : (a > b) - (a < b);
}

/* The keys of an object or of an array of pairs. Each key's value comes right after it. */
static token_list sorted_keys(const json *pairs)
{
    token_list keys = {0};
    for (const json *key = pairs + 1; key < json_after(pairs); key = json_after(json_after(key))) {
        key += pairs->kind == JSON_ARRAY;
        PUSH(&keys, key);
    }
    SORT(&keys, by_key);
    return keys;
}

static token_list items_of(const json *array)
{
    token_list items = {0};
    EACH_ITEM (item, array)
        PUSH(&items, item);
    return items;
}

static void compare_or_report(changes *c, const json *older, const json *newer)
{
    (older && newer ? compare_values : report_value)(c, older, newer);
}

static void add_key_to_path(buffer *path, const json *key)
{
    bool is_text = key->kind == JSON_STRING;
    size_t start = path->size;
    buffer_add_char(path, is_text ? '.' : '[');
    if (is_text)
        print_plain(path, json_text(key));
    else
        print_tokens(path, key, true);
    cut_short(path, start, 200);
    buffer_add_string(path, is_text ? "" : "]");
}

void compare_fields(changes *c, const json *older, const json *newer)
{
    token_list a = sorted_keys(older);
    token_list b = sorted_keys(newer);
    size_t path_size = c->path.size;
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        int order = i == a.count ? 1 : j == b.count ? -1 : compare_tokens(a.items[i], b.items[j]);
        add_key_to_path(&c->path, order <= 0 ? a.items[i] : b.items[j]);
        const json *was = order <= 0 ? json_after(a.items[i++]) : NULL;
        const json *is = order >= 0 ? json_after(b.items[j++]) : NULL;
        compare_or_report(c, was, is);
        c->path.size = path_size;
    }
    RELEASE(&a);
    RELEASE(&b);
}

/* Items match by index, but an equal end is set aside first, so one insertion is one change. */
static void compare_items(changes *c, const json *older, const json *newer)
{
    token_list a = items_of(older);
    token_list b = items_of(newer);
    size_t start = 0;
    while (start < a.count && start < b.count &&
           compare_tokens(a.items[start], b.items[start]) == 0)
        start++;
    while (a.count > start && b.count > start && compare_tokens(LAST(&a), LAST(&b)) == 0) {
        a.count--;
        b.count--;
    }
    size_t path_size = c->path.size;
    for (size_t i = start; i < a.count || i < b.count; i++) {
        buffer_add_char(&c->path, '[');
        buffer_add_uint(&c->path, i);
        buffer_add_char(&c->path, ']');
        compare_or_report(c, i < a.count ? a.items[i] : NULL, i < b.count ? b.items[i] : NULL);
        c->path.size = path_size;
    }
    RELEASE(&a);
    RELEASE(&b);
}

/* The pairs of a map or a struct, however it is written; null for any other value. */
static const json *pairs_in(const json *value)
{
    const form *kind = form_of(value);
    if (kind)
        return kind->type == TL_TYPE_MAP || kind->type == TL_TYPE_STRUCT ? value + 2 : NULL;
    return value->kind == JSON_OBJECT ? value : NULL;
}

void compare_values(changes *c, const json *older, const json *newer)
{
    if (compare_tokens(older, newer) == 0)
        return;
    const form *kind = form_of(older);
    if (pairs_in(older) && pairs_in(newer))
        compare_fields(c, pairs_in(older), pairs_in(newer));
    else if (older->kind == JSON_ARRAY && newer->kind == JSON_ARRAY)
        compare_items(c, older, newer);
    else if (kind && kind == form_of(newer) && !is_reference(kind->type) &&
             older[2].kind == newer[2].kind)
        compare_values(c, older + 2, newer + 2);
    else
        report_value(c, older, newer);
}
