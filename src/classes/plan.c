#include "classes/plan.h"

static uint32_t saved_version(const tl_registry *registry, const tl_layout *layout,
                              const tli_class *of, const tli_part *part)
{
    for (size_t i = 0; part->of != of && i < layout->base_count; i++)
        if (tl_registry_find(registry, layout->bases[i].name) == part->kind)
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

/* The saved field that has the member's name, or else an earlier name that no member has today. */
static size_t find_field(const tli_plan *plan, const tl_layout *layout, const tl_field *field,
                         bool by_alias)
{
    size_t i = 0;
    for (; i < layout->field_count; i++) {
        const char *name = layout->fields[i].name;
        if (!plan->matches[i].member &&
            (by_alias ? tli_aliases_have(field->was, (tl_text){name, strlen(name)})
                      : strcmp(field->name, name) == 0))
            break;
    }
    return i;
}

static void match_members(tli_plan *plan, const tl_layout *layout)
{
    const tli_class *of = plan->of;
    for (size_t m = 0; m < of->member_count; m++) {
        size_t i = find_field(plan, layout, &of->members[m].field, false);
        if (i < layout->field_count)
            plan->matches[i].member = &of->members[m];
    }
    for (size_t m = 0; m < of->member_count; m++) {
        bool wanted = of->members[m].field.was != NULL;
        for (size_t i = 0; wanted && i < layout->field_count; i++)
            wanted = plan->matches[i].member != &of->members[m];
        size_t i =
            wanted ? find_field(plan, layout, &of->members[m].field, true) : layout->field_count;
        if (i < layout->field_count)
            plan->matches[i].member = &of->members[m];
    }
}

static tli_move move_of_size(size_t size)
{
    return size == 1 ? TLI_MOVE_8 : size == 2 ? TLI_MOVE_16 : size == 4 ? TLI_MOVE_32 : TLI_MOVE_64;
}

static tli_op make_op(const tli_member *member, tl_type saved)
{
    const tl_field *field = &member->field;
    tli_op op = {.move = TLI_MOVE_GENERAL,
                 .target = member->target,
                 .size = (uint32_t)TLI_MIN(field->size, UINT32_MAX),
                 .offset = field->offset,
                 .range = UINT64_MAX,
                 .member = member};
    tl_type own = tli_field_type(field);
    if ((own == TL_TYPE_INT || own == TL_TYPE_UINT) &&
        (saved == TL_TYPE_INT || saved == TL_TYPE_UINT)) {
        uint64_t most = tli_mask(field->size) >> (own == TL_TYPE_INT);
        most = saved == TL_TYPE_INT ? TLI_MIN(most, INT64_MAX) : most;
        op.least = own == TL_TYPE_INT && saved == TL_TYPE_INT ? ~most : 0;
        op.range = most - op.least;
        op.move = move_of_size(field->size);
    } else if (tli_is_reference(own) && tli_is_reference(saved)) {
        /* A weak need is rare, and one on a kept entity has to be remembered. */
        if (field->kind == TL_KIND_NEED)
            op.move = field->weak ? TLI_MOVE_GENERAL : TLI_MOVE_NEED;
        else
            op.move = field->on_link ? TLI_MOVE_GENERAL : TLI_MOVE_LINK;
    } else if (own == saved && (own == TL_TYPE_BOOL || own == TL_TYPE_F32 || own == TL_TYPE_F64)) {
        op.move = move_of_size(field->size);
    } else if (own == saved && (own == TL_TYPE_TEXT || own == TL_TYPE_NAME)) {
        op.move = own == TL_TYPE_TEXT ? TLI_MOVE_CHARS : TLI_MOVE_ENUM;
    }
    return op;
}

static bool add_op(tli_memory *memory, tli_arena *arena, tli_plan *plan, const tl_layout *layout,
                   uint32_t index)
{
    tli_match *match = &plan->matches[index];
    tli_op op = make_op(match->member, layout->fields[index].type);
    op.field = index;
    if (op.move == TLI_MOVE_NEED && plan->need_count == TLI_MOST_DIRECT_NEEDS)
        op.move = TLI_MOVE_GENERAL;
    if (op.move == TLI_MOVE_ENUM &&
        !(op.remembered =
              tli_arena_allocate(memory, arena, TLI_REMEMBERED_NAMES, sizeof *op.remembered)))
        return false;
    if (op.move == TLI_MOVE_NEED) {
        const tl_field *field = &match->member->field;
        if (field->as == TL_AS_POINTER && !field->null_value)
            op.move = TLI_MOVE_POINTER_NEED;
        match->waiting = TLI_WAIT_DIRECTLY;
        plan->need_count++;
    } else if (tli_field_has_needs(&match->member->field)) {
        match->waiting = TLI_WAIT_AS_TABLED;
        plan->waits_as_tabled = true;
    }
    size_t place = plan->op_count++;
    for (; place > 0 && plan->ops[place - 1].move > op.move; place--)
        plan->ops[place] = plan->ops[place - 1];
    plan->ops[place] = op;
    return true;
}

static void add_stranger(tli_plan *plan, const tl_layout_field *field, tli_match *match)
{
    const tli_class *of = plan->of;
    match->retired = of && tli_class_retired(of, (tl_text){field->name, strlen(field->name)});
    plan->has_strangers |= !match->retired;
    bool may_be_read = !of || plan->migrates || (of->visits && !match->retired);
    if (may_be_read && (field->type == TL_TYPE_ANY || field->type >= TL_TYPE_NEED)) {
        match->waiting = TLI_WAIT_AS_SAVED;
        plan->waits_as_saved = true;
    }
}

tli_plan *tli_plan_make(tli_memory *memory, tli_arena *arena, const tl_registry *registry,
                        const tli_class *of, const tl_layout *layout)
{
    tli_plan *plan = tli_arena_allocate(memory, arena, 1, sizeof *plan);
    if (!plan)
        return NULL;
    size_t most_ops = of ? TLI_MIN(of->member_count, layout->field_count) : 0;
    plan->of = of;
    plan->kind = of ? of->kind : 0;
    plan->ops = tli_arena_allocate(memory, arena, most_ops + 1, sizeof *plan->ops);
    plan->matches = tli_arena_allocate(memory, arena, layout->field_count, sizeof *plan->matches);
    if (!plan->ops || !plan->matches ||
        (of && !compare_versions(memory, arena, registry, plan, layout)))
        return NULL;
    if (of)
        match_members(plan, layout);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        if (!plan->matches[i].member)
            add_stranger(plan, &layout->fields[i], &plan->matches[i]);
        else if (!add_op(memory, arena, plan, layout, i))
            return NULL;
        plan->leading_fields += !plan->has_strangers;
    }
    plan->ops[plan->op_count].move = TLI_MOVE_END;
    plan->is_plain = of && !of->visits && !of->locate.of && !of->finish.of &&
                     !of->ready_after_children && of->id_size != 4 && !plan->migrates &&
                     !plan->has_strangers && !plan->waits_as_tabled;
    return plan;
}
