#include "classes/node.h"

static const tl_field node_fields[] = {
    TL_FIELD(Node, name),
    TL_LINK(Node, link, "Node"),
    TL_LINK(Node, weak_link, "Node", .weak = true),
    TL_NEED(Node, need, "Node"),
    TL_NEED(Node, weak_need, "Node", .weak = true),
};

static tl_object create(tl_call *call, void *user)
{
    Node *node = tl_pointer(rig_create(call, user));
    node->class_name = tl_call_class(call)->name;
    return tl_object_of(node);
}

static void identify(tl_call *call, void *user, tl_identity *identity)
{
    (void)call, (void)user;
    const Node *node = tl_pointer(identity->object);
    if (node->class_name)
        identity->class_name = node->class_name;
    identity->id = node->id;
    identity->dead = node->dead;
    identity->external = node->external;
}

static bool next_child(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    (void)call, (void)user;
    child->object = tl_object_of(((const Node *)tl_pointer(parent))->children[child->cursor++]);
    return child->object != 0;
}

static void attach(tl_call *call, void *user, tl_object parent, tl_object child, const char *slot)
{
    (void)call, (void)user, (void)slot;
    node_adopt(tl_pointer(parent), tl_pointer(child));
}

static void discard(tl_call *call, void *user, tl_object object)
{
    (void)call;
    rig_log(user, "discard:%s", ((const Node *)tl_pointer(object))->name);
}

tl_class node_class(void)
{
    return (tl_class){TL_CLASS(Node, node_fields), .create = create, .identify = identify,
                      .next_child = next_child,    .attach = attach, .discard = discard};
}

Node *node_adopt(Node *parent, Node *child)
{
    size_t count = 0;
    while (parent->children[count])
        count++;
    assert_true(count + 1 < TL_COUNT(parent->children));
    child->parent = parent;
    return parent->children[count] = child;
}

Node *node_named(const rig *r, const char *name)
{
    for (size_t i = 0; i < r->made_count; i++)
        if (strcmp(((const Node *)r->made[i])->name, name) == 0)
            return r->made[i];
    return NULL;
}

tl_out *node_put(rig *r, const char *name, uint32_t depth, uint64_t id)
{
    tl_out *out = rig_node(r, "Node", depth, id);
    tl_put_string(tl_put_key(out, "name"), name);
    return out;
}

const char *node_names_in_file(rig *r)
{
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = r->file.data, .size = r->file.size}, NULL);
    r->log[0] = '\0';
    for (const tl_node *node; tl_reader_next(reader, &node);) {
        tl_text name = tl_value_text(tl_node_find(node, "name"));
        rig_log(r, "%.*s%.*s", (int)node->depth, "........", (int)name.size, name.data);
    }
    assert_ok(tl_reader_close(reader, &r->error), &r->error);
    return r->log;
}
