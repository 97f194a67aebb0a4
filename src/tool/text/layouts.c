#include "text/layouts.h"

#include "support/failure.h"
#include "text/expect.h"

static void release(class_layout *c)
{
    tli_strings_release(account(), &c->field_names);
    tli_strings_release(account(), &c->base_names);
    RELEASE(&c->fields);
    RELEASE(&c->bases);
}

static class_layout bare(const char *class_name)
{
    return (class_layout){.layout = {.struct_size = sizeof(tl_layout), .class_name = class_name}};
}

static class_layout *entry_for(layouts *all, const char *class_name)
{
    size_t number = name_index(&all->classes, text_of(class_name));
    if (number == all->current.count)
        PUSH(&all->current, bare(all->classes.texts.items[number].data));
    return &all->current.items[number];
}

class_layout *layouts_find(layouts *all, tl_writer *writer, const char *class_name)
{
    class_layout *c = entry_for(all, class_name);
    if (c->handle == 0)
        c->handle = tl_writer_add_layout(writer, &c->layout);
    return c;
}

/* A copy of the key that outlives its line. */
static const char *keep_name(tli_strings *names, const json *key, const char *what, tl_error *error)
{
    const char *name = NULL;
    if (!expect_name(key, what, &name, error))
        return NULL;
    size_t number = name_index(names, json_text(key));
    return names->texts.items[number].data;
}

static bool expect_type(const json *value, tl_type *type, tl_error *error)
{
    for (int i = TL_TYPE_ANY; value->kind == JSON_STRING && i <= TL_TYPE_WEAK_NEED; i++) {
        *type = (tl_type)i;
        if (texts_equal(json_text(value), text_of(tl_type_name(*type))))
            return true;
    }
    return fail_expected(value, "a field's type",
                         "any, bool, int, uint, f32, f64, text, bytes, name, link, weak-link, need "
                         "or weak-need",
                         error);
}

static bool read_fields(class_layout *c, const json *object, tl_error *error)
{
    EACH_KEY (key, object) {
        tl_layout_field field = {.name = keep_name(&c->field_names, key, "a field's name", error)};
        if (!field.name || !expect_type(key + 1, &field.type, error))
            return false;
        PUSH(&c->fields, field);
    }
    c->layout.fields = c->fields.items;
    c->layout.field_count = c->fields.count;
    return true;
}

static bool read_bases(class_layout *c, const json *object, tl_error *error)
{
    EACH_KEY (key, object) {
        tl_layout_base base = {.name = keep_name(&c->base_names, key, "a base's name", error)};
        if (!base.name || !expect_uint32(key + 1, "a base's version", &base.version, error))
            return false;
        PUSH(&c->bases, base);
    }
    c->layout.bases = c->bases.items;
    c->layout.base_count = c->bases.count;
    return true;
}

bool layouts_declare(layouts *all, tl_writer *writer, const json *object, tl_error *error)
{
    enum {
        CLASS,
        VERSION,
        READY,
        BASES,
        FIELDS,
        KEY_COUNT
    };
    static const char *const keys[KEY_COUNT + 1] = {"class", "version", "ready_after_children",
                                                    "bases", "fields"};
    const json *given[KEY_COUNT];
    const char *class_name = NULL;
    if (!expect_members(object, "a layout", keys, given, error) ||
        !expect_name(given[CLASS], "\"class\"", &class_name, error) ||
        !expect_kind(given[READY], JSON_BOOL, "\"ready_after_children\"", error) ||
        !expect_kind(given[BASES], JSON_OBJECT, "\"bases\"", error) ||
        !expect_kind(given[FIELDS], JSON_OBJECT, "\"fields\"", error))
        return false;
    if (!class_name)
        return FAIL_AT(error, object->line, "a layout needs a \"class\"");
    class_layout *c = entry_for(all, class_name);

    release(c);
    *c = bare(c->layout.class_name);
    c->layout.ready_after_children = given[READY] && given[READY]->text[0] == 't';
    if (!expect_uint32(given[VERSION], "\"version\"", &c->layout.version, error) ||
        (given[BASES] && !read_bases(c, given[BASES], error)) ||
        (given[FIELDS] && !read_fields(c, given[FIELDS], error)))
        return false;
    c->handle = tl_writer_add_layout(writer, &c->layout);
    return true;
}

void layouts_release(layouts *all)
{
    for (size_t i = 0; i < all->current.count; i++)
        release(&all->current.items[i]);
    RELEASE(&all->current);
    tli_strings_release(account(), &all->classes);
}
