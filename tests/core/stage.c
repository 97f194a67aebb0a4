#include "stage.h"

#include <stdio.h>
#include <string.h>

static void note(stage *play, const char *event, const char *label)
{
    if (play->events && strchr(play->events, event[0]))
        journal_add(&play->log, "%s %s", event, label);
}

static const char *label_of(tl_object object)
{
    return ((const actor *)tl_pointer(object))->label;
}

static int64_t instruction(tl_call *call, const char *name)
{
    tl_value value = tl_call_field(call, name);
    return value.type == TL_TYPE_ABSENT ? 0 : tl_value_int(value);
}

static tl_object create(tl_call *call, void *user)
{
    stage *play = user;
    char label[16];
    tl_text text = tl_value_text(tl_call_field(call, "label"));
    (void)snprintf(label, sizeof label, "%.*s", (int)text.size, text.data);

    tl_object awaited = 0;
    uint64_t id = (uint64_t)instruction(call, "await");
    if (id && !tl_call_await(call, id, NULL, &awaited))
        note(play, "wait", label);
    if (instruction(call, "fail"))
        tl_call_fail(call, "no room on the stage");
    if (play->on_make)
        play->on_make(play, call, label);
    if (!tl_call_ok(call))
        return 0;

    if (instruction(call, "phase"))
        tl_call_set_phase(call, (int32_t)instruction(call, "phase"));
    note(play, "make", label);
    assert_true(play->count < TL_COUNT(play->actors));
    actor *made = &play->actors[play->count++];
    memcpy(made->label, label, sizeof label);
    made->awaited = tl_pointer(awaited);
    return tl_object_of(made);
}

static void attach(tl_call *call, void *user, tl_object parent, tl_object child, const char *slot)
{
    (void)call;
    char what[64];
    (void)snprintf(what, sizeof what, "%s to %s%s%s", label_of(child), label_of(parent),
                   slot ? "." : "", slot ? slot : "");
    note(user, "attach", what);
}

static void attach_root(tl_call *call, void *user, tl_object root)
{
    (void)call;
    note(user, "attach", label_of(root));
}

static void finish(tl_call *call, void *user, tl_object object)
{
    (void)call;
    note(user, "finish", label_of(object));
}

static void discard(tl_call *call, void *user, tl_object object)
{
    (void)call;
    note(user, "discard", label_of(object));
}

static void on_loss(void *user, tl_loss loss, const tl_error *cause)
{
    char what[128];
    (void)snprintf(what, sizeof what, "%s of %s (%s)", loss == TL_LOSS_LINK ? "link" : "subtree",
                   cause->class_name, tl_status_name(cause->status));
    note(user, "lose", what);
}

static tl_registry *describe_classes(const tl_allocator *allocator)
{
    static const tl_field inner[] = {
        {.member = "need", .kind = TL_KIND_NEED, .size = sizeof(actor *), .target = "Thing"}};
    static const tl_field fields[] = {
        TL_FIELD(actor, label),
        TL_NEED(actor, need, "Thing"),
        TL_NEED(actor, weak_need, "Thing", .weak = true),
        TL_LINK(actor, link, "Thing"),
        TL_LINK(actor, weak_link, "Thing", .weak = true),
        TL_NEED(actor, home, "Building"),
        TL_LINK(actor, owner, "Building"),
        TL_STRUCTS(actor, deep_need, inner),
    };
    const tl_class all[] = {
        {.name = "Thing",
         .fields = fields,
         .field_count = TL_COUNT(fields),
         .create = create,
         .attach = attach,
         .finish = finish,
         .discard = discard},
        {.name = "Person", .base = "Thing"},
        {.name = "Car", .base = "Thing"},
        {.name = "Eat", .base = "Thing"},
        {.name = "Gate", .base = "Thing", .ready_after_children = true},
        {.name = "Building", .base = "Thing", .phase = -1},
        {.name = "House", .base = "Building"},
        {.name = "Inn", .base = "Building"},
    };
    tl_registry *classes = tl_registry_create(allocator);
    for (size_t i = 0; i < TL_COUNT(all); i++)
        tl_registry_add(classes, &all[i]);
    return classes;
}

void stage_open(stage *play, const char *sketch)
{
    sketch_write(play->f, sketch);
    play->log = (journal){0};
    play->count = 0;
    memset(play->actors, 0, sizeof play->actors);
    play->options.allocator = play->f->allocator;
    play->options.attach_root = attach_root;
    play->options.on_loss = on_loss;
    play->classes = describe_classes(play->f->allocator);
    tl_source source = rig_source(play->f);
    play->loader = tl_loader_open_source(&source, play->classes, play, &play->options);
}

tl_status stage_run(stage *play)
{
    tl_status status;
    do
        status = tl_loader_step(play->loader, 0);
    while (status == TL_MORE);
    return status;
}

bool stage_close(stage *play)
{
    bool complete = tl_loader_close(play->loader, &play->f->error);
    tl_registry_destroy(play->classes);
    return complete;
}

bool stage_load(stage *play, const char *sketch)
{
    stage_open(play, sketch);
    stage_run(play);
    return stage_close(play);
}

actor *stage_find(stage *play, const char *label)
{
    size_t i = 0;
    while (i < play->count && strcmp(play->actors[i].label, label) != 0)
        i++;
    assert_true(i < play->count);
    return &play->actors[i];
}
