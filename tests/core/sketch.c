#define _POSIX_C_SOURCE 200809L

#include "sketch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const tl_layout_field references[] = {
    {"need", TL_TYPE_NEED},           {"weak_need", TL_TYPE_WEAK_NEED}, {"link", TL_TYPE_LINK},
    {"weak_link", TL_TYPE_WEAK_LINK}, {"home", TL_TYPE_NEED},           {"owner", TL_TYPE_LINK}};

static void put_deep_need(tl_out *out, uint64_t id)
{
    tl_put_begin_list(out);
    tl_put_begin_struct(out);
    tl_put_need(tl_put_key(out, "need"), id);
    tl_put_end(out);
    tl_put_end(out);
}

static void put_field(tl_out *out, const char *name, int64_t number)
{
    tl_put_key(out, name);
    for (size_t i = 0; i < TL_COUNT(references); i++) {
        if (strcmp(name, references[i].name) == 0) {
            tl_put_reference(out, references[i].type, (uint64_t)number);
            return;
        }
    }
    if (strcmp(name, "deep_need") == 0)
        put_deep_need(out, (uint64_t)number);
    else
        tl_put_int(out, number);
}

static void put_line(tl_writer *writer, char *line)
{
    const char *hash = strchr(line, '#'), *slot_word = strstr(line, " slot=");
    uint64_t id = hash ? strtoull(hash + 1, NULL, 10) : 0;
    char slot[32];
    bool in_slot = slot_word && sscanf(slot_word, " slot=%31s", slot) == 1;
    uint32_t depth = (uint32_t)strspn(line, " ") / 2;

    char *rest;
    const char *class_name = strtok_r(line, " ", &rest);
    if (strcmp(class_name, "external") == 0) {
        tl_writer_add_external(writer, id);
        return;
    }
    tl_layout layout = {.class_name = class_name,
                        .ready_after_children = strcmp(class_name, "Gate") == 0};
    tl_out *out = tl_writer_begin_node(writer, tl_writer_add_layout(writer, &layout), depth, id,
                                       in_slot ? slot : NULL);
    tl_put_string(tl_put_key(out, "label"), strtok_r(NULL, " ", &rest));
    for (char *word; (word = strtok_r(NULL, " ", &rest));) {
        char *equals = strchr(word, '=');
        if (!equals || strncmp(word, "slot=", 5) == 0)
            continue;
        *equals = '\0';
        put_field(out, word, strtoll(equals + 1, NULL, 10));
    }
    tl_writer_end_node(writer);
}

void sketch_put(tl_writer *writer, const char *sketch)
{
    char *copy = strdup(sketch), *rest;
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        put_line(writer, line);
    free(copy);
}

void sketch_write(rig *f, const char *sketch)
{
    sketch_put(start_writing(f, &(tl_write_options){.unchecked = true}), sketch);
    assert_ok(commit(f), &f->error);
}

void journal_add(journal *log, const char *format, ...)
{
    size_t used = strlen(log->text);
    assert_true(used + 100 < sizeof log->text);
    if (used > 0)
        used += (size_t)sprintf(log->text + used, ", ");
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(log->text + used, sizeof log->text - used, format, arguments);
    va_end(arguments);
}
