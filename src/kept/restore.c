#include "kept/restore.h"

#include <stdlib.h>

/* ---- What this save has done with each thing ---- */

static size_t flag_count(const tl_kept *kept)
{
    return (size_t)kept->owners.last + kept->nodes.last + kept->tickets.last + 1;
}

static uint8_t *owner_was_saved(const tli_restorer *restorer, uint32_t owner)
{
    return &restorer->flags[owner];
}

static uint8_t *node_is_dropped(const tli_restorer *restorer, uint32_t node)
{
    return &restorer->flags[(size_t)restorer->kept->owners.last + node];
}

static uint8_t *ticket_was_used(const tli_restorer *restorer, uint32_t ticket)
{
    return node_is_dropped(restorer, restorer->kept->nodes.last) + ticket;
}

void tli_report_kept_loss(tli_restorer *restorer, tl_loss loss, tl_error *cause, bool in_doubt)
{
    if (restorer->writer->dry || restorer->repeats || tli_failed(&restorer->writer->error))
        return;
    if (restorer->on_loss) {
        restorer->on_loss(restorer->host.user, loss, cause);
    } else if (in_doubt) {
        tli_error_append(cause, "; to save without it, set the save option `on_loss`");
        tli_fail_with(&restorer->writer->error, cause);
    } else if (restorer->losses++ == 0) {
        restorer->first_loss = *cause;
    }
}

void tli_restorer_sum_up(const tli_restorer *restorer, tl_error *outcome)
{
    if (!restorer->losses)
        return;
    *outcome = restorer->first_loss;
    outcome->status = TL_OK;
    tli_error_prepend(outcome, "saved, with %" PRIu64 " loss%s of kept data: ", restorer->losses,
                      restorer->losses > 1 ? "es" : "");
}

/* ---- Owners, as they were when the save began ---- */

static tli_owner owner_at(const tli_restorer *restorer, uint32_t n)
{
    tli_owner owner = *tli_kept_owner(restorer->kept, n);
    const tli_entry *before = tli_map_find(&restorer->past.objects, n, 1);
    if (before) {
        owner.object = before->value;
        owner.forgotten = false;
    }
    return owner;
}

static uint32_t find_owner(const tli_restorer *restorer, tli_holder object)
{
    if (!restorer->past.objects.shards)
        return tli_kept_find_owner(restorer->kept, object);
    const tli_entry *before =
        tli_map_find(&restorer->past.owners, object.object, object.class_number);
    uint32_t n = before ? before->flags : tli_kept_find_owner(restorer->kept, object);
    return before || !tli_map_find(&restorer->past.objects, n, 1) ? n : 0;
}

bool tli_restorer_watch(tli_restorer *restorer)
{
    if (restorer->kept && restorer->kept->past)
        return tli_fail(&restorer->writer->error, TL_ERR_BUSY,
                        "another save in steps has this kept data");
    restorer->past.memory = &restorer->writer->memory;
    if (restorer->kept)
        ((tl_kept *)restorer->kept)->past = &restorer->past;
    return true;
}

/* ---- Ids ---- */

/* Today's id for one from the loaded file that the engine knows nothing of. */
static uint64_t renumber(tli_restorer *restorer, uint64_t old_id, bool may_be_automatic)
{
    if (!restorer->next_id && !(may_be_automatic && restorer->host.new_id))
        return old_id;
    tli_entry *entry = tli_map_add(&restorer->writer->memory, &restorer->new_ids, old_id, 1);
    if (entry && !entry->value)
        entry->value =
            restorer->next_id ? restorer->next_id++ : restorer->host.new_id(restorer->host.saver);
    return entry ? entry->value : 0;
}

uint64_t tli_restore_reference(tli_restorer *restorer, uint64_t old_id)
{
    uint32_t n;
    tli_fate fate = tli_kept_fate(restorer->kept, old_id, &n);
    if (fate == TLI_FATE_EXTERNAL) {
        restorer->host.declare(restorer->host.saver, old_id);
        return old_id;
    }
    if (fate == TLI_FATE_KEPT)
        return *node_is_dropped(restorer, n) ? 0 : renumber(restorer, old_id, false);
    tli_owner owner =
        fate == TLI_FATE_OBJECT ? owner_at(restorer, n) : (tli_owner){.forgotten = true};
    return !owner.forgotten ? restorer->host.id_of(restorer->host.saver,
                                                   (tli_holder){owner.class_number, owner.object},
                                                   owner.is_shared)
                            : 0;
}

uint64_t tli_restore_ticket(tli_restorer *restorer, uint64_t ticket)
{
    const tl_kept *kept = restorer->kept;
    uint64_t n = kept ? ticket ^ (kept->secret | (uint64_t)1 << 63) : 0;
    if (!n || n > kept->tickets.last)
        return 0;
    uint64_t id =
        tli_restore_reference(restorer, *TLI_POOL_AT(&kept->tickets, uint64_t, (uint32_t)n));
    *ticket_was_used(restorer, (uint32_t)n) |= id != 0;
    return id;
}

uint64_t tli_restore_id(tli_restorer *restorer, tli_holder object)
{
    const tl_kept *kept = restorer->kept;
    uint32_t owner = kept ? find_owner(restorer, object) : 0;
    uint64_t old_id = owner ? tli_kept_owner(kept, owner)->old_id : 0;
    return old_id ? renumber(restorer, old_id, true) : 0;
}

bool tli_restorer_has_id(const tli_restorer *restorer, uint64_t id)
{
    tli_fate fate = restorer->kept ? tli_kept_fate(restorer->kept, id, NULL) : TLI_FATE_MISSING;
    return fate == TLI_FATE_EXTERNAL || (fate == TLI_FATE_KEPT && !restorer->next_id);
}

void tli_restorer_note_reference(tli_restorer *restorer, tli_holder target, uint64_t id)
{
    uint32_t owner = find_owner(restorer, target);
    uint64_t old_id = owner ? tli_kept_owner(restorer->kept, owner)->old_id : 0;
    tli_entry *entry = tli_map_add(&restorer->writer->memory, &restorer->old_ids, id, 1);
    if (entry) /* One that no kept field referred to must look like none that one did. */
        entry->value = old_id ? old_id : id ^ restorer->kept->secret;
}

/* ---- Values ---- */

/* A need whose target was missing already, as a lenient load lets pass, is as good as gone. */
static bool is_lost_need(tli_restorer *restorer, tl_type type, uint64_t id)
{
    uint32_t n;
    if (type != TL_TYPE_NEED || !id)
        return false;
    tli_fate fate = tli_kept_fate(restorer->kept, id, &n);
    return fate == TLI_FATE_KEPT
               ? *node_is_dropped(restorer, n)
               : fate != TLI_FATE_EXTERNAL && !tli_restore_reference(restorer, id);
}

uint64_t tli_lost_need(tli_restorer *restorer, tl_value value)
{
    if (tli_is_reference(value.type))
        return is_lost_need(restorer, value.type, value.private_bits) ? value.private_bits : 0;
    const uint8_t *at = value.private_data;
    const uint8_t *end = at + value.private_size;
    for (tl_reference reference; tli_next_reference(&at, end, &reference);)
        if (is_lost_need(restorer, reference.type, reference.id))
            return reference.id;
    return 0;
}

typedef struct id_mapping {
    tli_restorer *restorer;
    uint64_t gone;
} id_mapping;

static uint64_t map_id(void *context, uint64_t old_id)
{
    id_mapping *mapping = context;
    uint64_t id = tli_restore_reference(mapping->restorer, old_id);
    if (!id && tli_kept_fate(mapping->restorer->kept, old_id, NULL) != TLI_FATE_MISSING)
        mapping->gone = old_id;
    return id;
}

uint64_t tli_put_kept(tli_restorer *restorer, tl_value value)
{
    id_mapping mapping = {restorer, 0};
    tli_put_mapped(&restorer->writer->out, value, map_id, &mapping);
    return mapping.gone;
}

/* ---- Trees ---- */

/* A kept node is named as the loaded file has it. */
static void lose_in_node(tli_restorer *restorer, tl_loss loss, const tli_kept_node *node,
                         const char *field, uint64_t target)
{
    tl_error cause = {0};
    if (!target)
        tli_fail(&cause, TL_ERR_MISSING, "this kept subtree is dropped, as its parent is gone");
    else
        tli_fail(&cause, TL_ERR_MISSING, "this kept %s, as entity %" PRIu64 " is gone",
                 loss == TL_LOSS_LINK ? "link becomes null" : "subtree is dropped", target);
    cause.target = target;
    tli_error_place(&cause, node->number, node->id, node->layout->shape.class_name, field);
    tli_report_kept_loss(restorer, loss, &cause, false);
}

static bool must_drop(tli_restorer *restorer, const tli_kept_node *node)
{
    const tl_kept *kept = restorer->kept;
    uint32_t owner = tli_kept_tree_at(kept, node->tree)->owner;
    if (node->parent && *node_is_dropped(restorer, node->parent))
        return true;
    if (!node->parent && owner && tli_kept_owner(kept, owner)->forgotten) {
        lose_in_node(restorer, TL_LOSS_SUBTREE, node, NULL, 0);
        return true;
    }
    const tl_layout *shape = &node->layout->shape;
    for (size_t i = 0; i < shape->field_count; i++) {
        uint64_t need = tli_lost_need(restorer, node->fields[i]);
        if (need) {
            lose_in_node(restorer, TL_LOSS_SUBTREE, node, shape->fields[i].name, need);
            return true;
        }
    }
    return false;
}

static int by_index(const void *a, const void *b)
{
    return TLI_COMPARE((*(const tli_kept_tree *const *)a)->index,
                       (*(const tli_kept_tree *const *)b)->index);
}

/* Lists the trees from `first` on in their saved order, at the end of `order`. */
static bool list_trees(tli_restorer *restorer, uint32_t first, tli_kept_range *range)
{
    const tl_kept *kept = restorer->kept;
    size_t start = restorer->order.count;
    for (uint32_t n = first; n; n = tli_kept_tree_at(kept, n)->next)
        if (!TLI_PUSH(&restorer->writer->memory, &restorer->order, tli_kept_tree_at(kept, n)))
            return false;
    *range = (tli_kept_range){start, start, restorer->order.count};
    if (first)
        qsort((void *)(restorer->order.items + start), range->end - start,
              sizeof(const tli_kept_tree *), by_index);
    return true;
}

bool tli_restore_object(tli_restorer *restorer, tli_holder object, tli_kept_range *children)
{
    uint32_t n = find_owner(restorer, object);
    const tli_owner *owner = n ? tli_kept_owner(restorer->kept, n) : NULL;

    restorer->first = owner && !restorer->writer->dry ? owner->first_field : NULL;
    return list_trees(restorer, owner ? owner->first_tree : 0, children) && owner;
}

void tli_restorer_note_saved(tli_restorer *restorer, tli_holder object)
{
    *owner_was_saved(restorer, find_owner(restorer, object)) = true;
}

static bool write_node(tli_restorer *restorer, const tli_kept_node *node, uint32_t depth)
{
    tl_writer *writer = restorer->writer;
    const tl_layout *shape = &node->layout->shape;
    tli_branch *branch = tli_layouts_add(&writer->layouts, shape);
    uint64_t id = node->id ? renumber(restorer, node->id, false) : 0;
    writer->trail = (tli_trail){0};
    if (branch && tli_writer_begin(writer, branch, depth + node->level, id, node->slot)) {
        tli_out_start(&writer->out, shape->fields, shape->field_count);
        for (size_t i = 0; i < shape->field_count; i++) {
            uint64_t gone = tli_put_kept(restorer, node->fields[i]);
            if (gone)
                lose_in_node(restorer, TL_LOSS_LINK, node, shape->fields[i].name, gone);
        }
    }
    if (!tli_failed(&writer->error) && tli_out_finish(&writer->out) && tli_writer_end(writer, 0))
        return true;
    if (!writer->packer.failed)
        tli_error_place(&writer->error, writer->nodes + 1, id, shape->class_name,
                        tli_writer_field_name(writer));
    writer->abandoned = writer->branch != NULL;
    writer->branch = NULL;
    return false;
}

static int by_number(const void *a, const void *b)
{
    return TLI_COMPARE((*(const tli_kept_node *const *)a)->number,
                       (*(const tli_kept_node *const *)b)->number);
}

static bool write_tree(tli_restorer *restorer, const tli_kept_tree *tree, uint32_t depth)
{
    const tl_kept *kept = restorer->kept;
    restorer->nodes.count = 0;
    for (uint32_t n = tree->newest; n; n = tli_kept_node_at(kept, n)->next)
        if (!*node_is_dropped(restorer, n) &&
            !TLI_PUSH(&restorer->writer->memory, &restorer->nodes, tli_kept_node_at(kept, n)))
            return false;
    if (restorer->nodes.count > 1)
        qsort((void *)restorer->nodes.items, restorer->nodes.count, sizeof(const tli_kept_node *),
              by_number);
    for (size_t i = 0; i < restorer->nodes.count; i++)
        if (!write_node(restorer, restorer->nodes.items[i], depth))
            return false;
    return true;
}

bool tli_restore_trees(tli_restorer *restorer, tli_kept_range *range, uint32_t depth,
                       uint64_t *children, bool all)
{
    for (; range->next < range->end; range->next++, ++*children) {
        const tli_kept_tree *tree = restorer->order.items[range->next];
        if (!all && tree->index > *children)
            break;
        if (!write_tree(restorer, tree, depth))
            return false;
    }
    if (all)
        restorer->order.count = range->first;
    return true;
}

/* ---- The whole save ---- */

void tli_restorer_init(tli_restorer *restorer, tl_writer *writer, const tl_registry *registry,
                       const tl_save_options *options, tli_restore_host host)
{
    const tl_kept *kept = options->kept;
    *restorer = (tli_restorer){.kept = kept && kept->count ? kept : NULL,
                               .writer = writer,
                               .host = host,
                               .on_loss = options->on_loss,
                               .next_id = options->first_kept_id};
    if (kept && kept->registry && kept->registry != registry) {
        tli_fail(&writer->error, TL_ERR_USAGE, "the kept data was loaded with another registry");
    } else if (kept && tli_failed(&kept->error) && !tli_failed(&writer->error)) {
        tli_fail_with(&writer->error, &kept->error);
        tli_error_prepend(&writer->error, "in the tl_kept: ");
    }
}

bool tli_restorer_start(tli_restorer *restorer)
{
    const tl_kept *kept = restorer->kept;
    restorer->flags = tli_allocate_zeroed(&restorer->writer->memory, flag_count(kept), 1);
    for (bool again = restorer->flags != NULL; again;) {
        again = false;
        for (uint32_t n = 1; n <= kept->nodes.last && !tli_failed(&restorer->writer->error); n++)
            if (!*node_is_dropped(restorer, n) && must_drop(restorer, tli_kept_node_at(kept, n)))
                *node_is_dropped(restorer, n) = again = true;
    }
    return !tli_failed(&restorer->writer->error) &&
           list_trees(restorer, kept->first_root, &restorer->roots);
}

static void lose_owner(tli_restorer *restorer, const tli_owner *owner)
{
    const char *class_name = tli_class_name(restorer->kept->registry, owner->class_number);
    const char *field =
        owner->first_field ? tli_kept_word(restorer->kept, owner->first_field->name) : NULL;
    tl_error cause = {0};
    tli_fail(&cause, TL_ERR_UNKNOWN, "%s",
             owner->forgotten ? "its kept data is dropped, as the object is gone"
                              : "kept data belongs to an object that was not saved; call "
                                "tl_kept_move if it has moved, or tl_kept_forget if it is gone");
    tli_error_place(&cause, 0, owner->first_field ? owner->first_field->id : owner->old_id,
                    class_name, field);
    tli_report_kept_loss(restorer, field ? TL_LOSS_FIELD : TL_LOSS_SUBTREE, &cause,
                         !owner->forgotten);
}

static void lose_ticket(tli_restorer *restorer, uint64_t id)
{
    tl_error cause = {0};
    tli_fail(&cause, TL_ERR_UNKNOWN, "a link to kept entity %" PRIu64 " is dropped, as %s", id,
             "that or the link's place is gone");
    cause.target = id;
    tli_report_kept_loss(restorer, TL_LOSS_LINK, &cause, false);
}

bool tli_restorer_finish(tli_restorer *restorer)
{
    const tl_kept *kept = restorer->kept;
    for (uint32_t n = 1; n <= kept->owners.last; n++) {
        if (*owner_was_saved(restorer, n))
            continue;
        tli_owner owner = owner_at(restorer, n);
        if (owner.first_field || (owner.first_tree && !owner.forgotten))
            lose_owner(restorer, &owner);
    }
    for (uint32_t n = 1; n <= kept->tickets.last; n++) {
        uint64_t id = *TLI_POOL_AT(&kept->tickets, uint64_t, n);
        if (!*ticket_was_used(restorer, n) && tli_kept_fate(kept, id, NULL) == TLI_FATE_KEPT)
            lose_ticket(restorer, id);
    }
    return !tli_failed(&restorer->writer->error);
}

void tli_restorer_release(tli_restorer *restorer)
{
    tli_memory *memory = &restorer->writer->memory;
    if (restorer->flags)
        tli_release(memory, restorer->flags, flag_count(restorer->kept));
    if (restorer->kept && restorer->kept->past == &restorer->past)
        ((tl_kept *)restorer->kept)->past = NULL;
    tli_map_release(memory, &restorer->past.objects);
    tli_map_release(memory, &restorer->past.owners);
    tli_map_release(memory, &restorer->new_ids);
    tli_map_release(memory, &restorer->old_ids);
    TLI_ARRAY_RELEASE(memory, &restorer->order);
    TLI_ARRAY_RELEASE(memory, &restorer->nodes);
}
