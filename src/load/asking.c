#include "load/asking.h"

void tli_fail_alias(tl_error *error, const char *name)
{
    tli_fail(error, TL_ERR_USAGE,
             "`visit` gave \"%.63s\" to a field that once had that name, and then asked for it; "
             "visit it first",
             name);
}

static const char *keep_word(tli_asker *asker, tli_memory *memory, const char *word)
{
    uint32_t number = word ? tli_strings_add(memory, &asker->words, word, strlen(word)) : 0;
    return number ? asker->words.texts.items[number - 1].data : NULL;
}

/* Whether one of the questions before `end` took the field, by its own name or by an earlier one.
 */
static bool was_taken(const tli_questions *questions, const tli_question *end,
                      const tl_layout *layout, size_t field, bool by_name)
{
    for (const tli_question *each = questions->list.items; each < end; each++)
        if (each->field == field && each->taking == TLI_TAKE &&
            (each->name == layout->fields[field].name) == by_name)
            return true;
    return false;
}

static bool is_in_table(const tli_class *of, const char *name)
{
    for (const tli_op *op = of->ops; op < of->ops + of->op_count; op++)
        if (strcmp(op->field->name, name) == 0)
            return true;
    return false;
}

/* It takes the place of the question that was expected, and of those after that. */
const tli_question *tli_ask(tli_asker *asker, tli_questions *questions, tli_memory *memory,
                            const tli_class *of, const tl_layout *layout, tli_question asked)
{
    if (!asked.name) {
        tli_fail(memory->error, TL_ERR_USAGE, "a field's name is null");
        return NULL;
    }
    size_t index = (size_t)(asker->next - questions->list.items);
    asked.following = index ? asker->next[-1].following : questions->first_field;
    const tl_layout_field *fields = layout->fields;
    bool in_order = asked.following < layout->field_count &&
                    strcmp(fields[asked.following].name, asked.name) == 0;
    size_t field = in_order ? asked.following : tli_layout_find(layout, asked.name);
    bool by_name = field < layout->field_count;
    for (size_t i = 0; asked.was && field == layout->field_count && i < field; i++)
        if (tli_aliases_have(asked.was, (tl_text){fields[i].name, strlen(fields[i].name)}) &&
            !is_in_table(of, fields[i].name) && !was_taken(questions, asker->next, layout, i, true))
            field = i;
    if (by_name && asked.taking == TLI_TAKE && questions->has_alias &&
        was_taken(questions, asker->next, layout, field, false)) {
        tli_fail_alias(memory->error, asked.name);
        return NULL;
    }
    questions->has_alias |= !by_name && field < layout->field_count;
    asked.field = (uint32_t)field;
    asked.follows = field == asked.following;
    asked.name = by_name ? fields[field].name : keep_word(asker, memory, asked.name);
    asked.was = keep_word(asker, memory, asked.was);
    asked.quick = in_order && asked.taking == TLI_TAKE ? asked.name : NULL;
    asked.declared = in_order ? fields[field].type : TL_TYPE_ABSENT;
    if (asked.taking == TLI_TAKE && field < layout->field_count)
        asked.following = asked.field + 1;

    questions->list.count = index;
    questions->enough = NULL;
    bool good = TLI_RESERVE(memory, &questions->list, 2) && !tli_failed(memory->error);
    if (good)
        questions->list.items[questions->list.count++] = asked;
    questions->list.items[questions->list.count] = (tli_question){0};
    asker->next = &questions->list.items[index];
    return good ? asker->next++ : NULL;
}
