#include "diff/changes.h"

#include "shell/console.h"
#include "shell/units.h"
#include "support/escape.h"
#include "text/forms.h"
#include "text/print.h"

enum {
    MAX_VALUE_SIZE = 120,
    CONTEXT_SIZE = 24
};

void print_tokens(buffer *out, const json *value, bool brief)
{
    const form *kind = brief ? form_of(value) : NULL;
    if (kind && is_reference(kind->type)) {
        buffer_format(out, "%s %s", kind->key + 1, value[2].text);
    } else if (value->kind == JSON_STRING) {
        print_quoted(out, json_text(value));
    } else if (value->kind < JSON_ARRAY) {
        buffer_add(out, value->text, value->size);
    } else {
        bool object = value->kind == JSON_OBJECT;
        size_t count = 0;
        buffer_add_char(out, object ? '{' : '[');
        EACH_ITEM (item, value) {
            if (count > 0)
                buffer_add_char(out, object && count % 2 == 1 ? ':' : ',');
            count++;
            print_tokens(out, item, brief);
        }
        buffer_add_char(out, object ? '}' : ']');
    }
}

void changes_begin(changes *c)
{
    if (c->json && !c->quiet)
        buffer_add_string(output(), "[\n");
}

void changes_end(changes *c)
{
    if (c->json && !c->quiet)
        buffer_add_string(output(), "]\n");
    buffer_release(&c->path);
    buffer_release(&c->old_text);
    buffer_release(&c->new_text);
}

/* False if the change is only to be counted. */
static bool open_change(changes *c, const char *kind)
{
    buffer *out = output();
    c->count++;
    if (c->quiet)
        return false;
    if (!c->json) {
        paint(BOLD);
        buffer_add(out, c->path.data, c->path.size);
        paint(PLAIN);
        buffer_add_string(out, ": ");
        return true;
    }
    buffer_add_string(out, c->count > 1 ? ",{" : "{");
    print_string_member(out, "change", kind);
    print_key(out, "path");
    print_quoted(out, buffer_text(&c->path));
    print_uint_if_set(out, "id", c->id);
    return true;
}

static void close_change(const changes *c)
{
    if (c->json)
        buffer_add_char(output(), '}');
    end_line();
}

static void print_json_member(const char *key, const json *value)
{
    if (value) {
        print_key(output(), key);
        print_tokens(output(), value, false);
    }
}

static void render(buffer *text, const json *value)
{
    text->size = 0;
    print_tokens(text, value, true);
}

static void show(colour shade, const buffer *text, size_t skipped)
{
    paint(shade);
    buffer_add_string(output(), skipped > 0 ? "..." : "");
    size_t start = output()->size;
    buffer_add(output(), text->data + skipped, text->size - skipped);
    cut_short(output(), start, MAX_VALUE_SIZE);
    paint(PLAIN);
}

/* How much of two long values to leave out, so that their first difference shows. */
static size_t skippable(const buffer *a, const buffer *b)
{
    size_t same = 0;
    while (same < a->size && same < b->size && a->data[same] == b->data[same])
        same++;
    size_t skipped = same > MAX_VALUE_SIZE - CONTEXT_SIZE ? same - CONTEXT_SIZE : 0;
    while (skipped > 0 && ((uint8_t)a->data[skipped] & 0xc0) == 0x80)
        skipped--;
    return skipped;
}

static void show_one_sided(changes *c, bool added, const json *value)
{
    say_in(added ? GREEN : RED, added ? "added" : "removed");
    if (value) {
        buffer_add_char(output(), ' ');
        render(&c->new_text, value);
        show(PLAIN, &c->new_text, 0);
    }
}

void report_value(changes *c, const json *older, const json *newer)
{
    if (!open_change(c, !older ? "added" : !newer ? "removed" : "changed"))
        return;
    if (c->json) {
        print_json_member("old", older);
        print_json_member("new", newer);
    } else if (older && newer) {
        render(&c->old_text, older);
        render(&c->new_text, newer);
        size_t skipped = skippable(&c->old_text, &c->new_text);
        show(RED, &c->old_text, skipped);
        buffer_add_string(output(), " -> ");
        show(GREEN, &c->new_text, skipped);
    } else {
        show_one_sided(c, !older, older ? older : newer);
    }
    close_change(c);
}

void report_node(changes *c, bool added, const json *fields, uint64_t descendants)
{
    if (!open_change(c, added ? "added" : "removed"))
        return;
    if (c->json) {
        print_json_member("fields", fields);
        print_uint_if_set(output(), "descendants", descendants);
    } else {
        show_one_sided(c, added, fields && fields->size > 0 ? fields : NULL);
        if (descendants > 0)
            buffer_format(output(), " with %s",
                          counted(descendants, "descendant", "descendants").text);
    }
    close_change(c);
}

void report_move(changes *c, tl_text from, tl_text to)
{
    buffer *out = output();
    if (!open_change(c, "moved"))
        return;
    if (c->json) {
        print_key(out, "from");
        print_quoted(out, from);
        print_key(out, "to");
        print_quoted(out, to);
    } else {
        say_in(YELLOW, "moved");
        buffer_format(out, " from %.*s to %.*s", (int)from.size, from.data, (int)to.size, to.data);
    }
    close_change(c);
}
