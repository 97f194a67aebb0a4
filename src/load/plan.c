#include "load/plan.h"

#include "format/node.h"

static uint32_t saved_version(const tl_registry *registry, const tl_layout *layout,
                              const tli_class *of, const tli_part *part)
{
    for (size_t i = 0; part->of != of && i < layout->base_count; i++)
        if (tl_registry_find(registry, layout->bases[i].name) == part->class_number)
            return layout->bases[i].version;
    return part->of == of ? layout->version : 0;
}

static bool compare_versions(tli_memory *memory, tli_arena *arena, const tl_registry *registry,
                             tli_plan *plan, const tl_layout *layout)
{
    const tli_class *of = plan->of;
    uint32_t *versions = tli_arena_allocate(memory, arena, of->part_count, sizeof *versions);
    plan->saved_versions = versions;
    for (size_t i = 0; versions && i < of->part_count; i++) {
        const tl_class *part = &of->parts[i].of->description;
        versions[i] = saved_version(registry, layout, of, &of->parts[i]);
        if (versions[i] > part->version)
            return tli_fail(memory->error, TL_ERR_VERSION,
                            "class %s has version %" PRIu32
                            " in the save, which is newer than this game's version %" PRIu32,
                            part->name, versions[i], part->version);
        plan->migrates |= versions[i] < part->version && part->migrate;
    }
    return versions != NULL;
}

/* A field goes to the op that has its name, or else to the first that had it and got no other. */
static void match_ops(tli_plan *plan, const tl_layout *layout)
{
    const tli_op *end = plan->of->ops + plan->of->op_count;
    for (const tli_op *op = plan->of->ops; op < end; op++) {
        size_t i = tli_layout_find(layout, op->field->name);
        if (i < layout->field_count)
            plan->matches[i].op = op;
    }
    for (const tli_op *op = plan->of->ops; op < end; op++) {
        bool wanted =
            op->field->was && tli_layout_find(layout, op->field->name) == layout->field_count;
        for (size_t i = 0; wanted && i < layout->field_count; i++) {
            const char *name = layout->fields[i].name;
            wanted = plan->matches[i].op ||
                     !tli_aliases_have(op->field->was, (tl_text){name, strlen(name)});
            if (!wanted)
                plan->matches[i].op = op;
        }
    }
}

/* Notes the needs in the op, at any depth. */
static void find_needs(tli_match *match, const tli_op *op)
{
    for (size_t i = 0; op->members && i < op->field->field_count; i++)
        find_needs(match, &op->members[i]);
    if (op->item_code == TLI_CODE_CUSTOM)
        match->waiting = TLI_WAIT_AS_SAVED;
    if (op->field->kind != TL_KIND_NEED || match->waiting == TLI_WAIT_AS_SAVED)
        return;
    /* Where they have several targets, no entity of the file will do. */
    match->target =
        !match->waiting || match->target == op->target ? op->target : TLI_MOST_CLASSES + 1;
    match->waiting = TLI_WAIT_AS_TABLED;
}

static void match_the_rest(tli_plan *plan, tli_match *match, const tl_layout_field *field,
                           bool keeps)
{
    const tli_class *of = plan->of;
    match->is_unknown = !of || !tli_class_retired(of, (tl_text){field->name, strlen(field->name)});
    if (field->type != TL_TYPE_ANY && field->type < TL_TYPE_NEED)
        return;
    if (of && keeps && match->is_unknown && !plan->migrates)
        match->waiting = TLI_WAIT_TO_KEEP;
    else if (!of || plan->migrates || of->visitors)
        match->waiting = TLI_WAIT_AS_SAVED;
}

tli_plan *tli_plan_make(tli_memory *memory, tli_arena *arena, const tl_registry *registry,
                        const tli_class *of, const tl_layout *layout, bool keeps_fields)
{
    tli_plan *plan = tli_arena_allocate(memory, arena, 1, sizeof *plan);
    tli_match *matches = tli_arena_allocate(memory, arena, layout->field_count, sizeof *matches);
    if (!plan || !matches)
        return NULL;
    *plan = (tli_plan){.of = of,
                       .class_number = of ? of->class_number : 0,
                       .matches = matches,

                       .deals_in_keys = of && (of->key.of || of->may_have_keys),
                       .has_table = of && (of->op_count || of->id_size)};
    if (of && !compare_versions(memory, arena, registry, plan, layout))
        return NULL;
    if (of && !TLI_RESERVE(memory, &plan->questions.list, 1))
        return NULL;
    if (of) {
        *plan->questions.list.items = (tli_question){0};
        match_ops(plan, layout);
    }
    for (size_t i = 0; i < layout->base_count; i++)
        plan->lists_slots |= strcmp(layout->bases[i].name, TLI_LISTS_SLOTS) == 0;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        tli_match *match = &matches[i];
        if (match->op)
            find_needs(match, match->op);
        else
            match_the_rest(plan, match, &layout->fields[i], keeps_fields);
        match->target = match->waiting == TLI_WAIT_AS_TABLED ? match->target : 0;
        match->least_need = !match->waiting                        ? UINT8_MAX
                            : match->waiting == TLI_WAIT_AS_TABLED ? TL_TYPE_LINK
                                                                   : TL_TYPE_NEED;
        plan->waits |= match->waiting != TLI_WAIT_FOR_NOTHING;
        plan->questions.first_field +=
            plan->has_table && plan->questions.first_field == i && !match->is_unknown;
        plan->browses |= match->is_unknown;
    }
    plan->browses = of && (plan->browses || of->visitors || plan->migrates);
    return plan;
}
