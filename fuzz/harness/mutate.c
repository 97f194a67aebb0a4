/* A libFuzzer mutator for drafts. Most changes to single bytes break a record's structure, and
 * reach only the first check. These change whole items, so that the loader behind it has work to
 * do. */
#include "harness/draft.h"

#include "limits/forge.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

typedef struct editor {
    uint8_t *data;
    size_t size;
    size_t capacity;
    rng random;
} editor;

typedef struct span {
    size_t start;
    size_t size;
} span;

static span item_at(const editor *edit, size_t start)
{
    return (span){start, first_item_size((tl_bytes){edit->data + start, edit->size - start})};
}

static span head_at(const editor *edit, size_t start, tli_head *token)
{
    const uint8_t *at = edit->data + start;
    if (tli_head_decode(at, edit->data + edit->size, token))
        *token = (tli_head){.next = at + 1, .major = TLI_BREAK};
    return (span){start, (size_t)(token->next - at)};
}

static span pick_record(editor *edit)
{
    span picked = {0};
    for (size_t at = DRAFT_CHOICES, seen = 0; at < edit->size;) {
        span record = item_at(edit, at);
        if (rng_below(&edit->random, ++seen) == 0)
            picked = record;
        at += record.size;
    }
    return picked;
}

/* A head of a record, among those whose major type is in the set `majors` if there is one. */
static span pick_head(editor *edit, unsigned majors, tli_head *token)
{
    span record = pick_record(edit);
    size_t picked = record.start;
    for (size_t at = record.start, seen = 0; at < record.start + record.size;) {
        span head = head_at(edit, at, token);
        if (majors >> token->major & 1 && rng_below(&edit->random, ++seen) == 0)
            picked = at;
        at += head.size;
    }
    return head_at(edit, picked, token);
}

static span pick_item(editor *edit, unsigned majors)
{
    tli_head token;
    return item_at(edit, pick_head(edit, majors, &token).start);
}

/* `bytes` may lie in the draft. */
static void replace(editor *edit, span old, const void *bytes, size_t size)
{
    if (edit->size - old.size + size > edit->capacity)
        return;
    void *copy = memcpy(must_allocate(size, 1), bytes, size);
    uint8_t *at = edit->data + old.start;
    memmove(at + size, at + old.size, edit->size - old.start - old.size);
    memcpy(at, copy, size);
    edit->size = edit->size - old.size + size;
    free(copy);
}

static void replace_head(editor *edit, span old, tli_major major, uint64_t argument)
{
    uint8_t head[TLI_LONGEST_HEAD];
    replace(edit, old, head, (size_t)(tli_head_write(head, major, argument) - head));
}

static void change_number(editor *edit)
{
    tli_head token;
    span head = pick_head(edit, 1U << TLI_UNSIGNED, &token);
    uint64_t edge = (UINT64_C(1) << rng_below(&edit->random, 64) / 8 * 8) << 7;
    const uint64_t numbers[] = {0,
                                token.argument + 1,
                                token.argument - 1,
                                rng_below(&edit->random, 4),
                                rng_below(&edit->random, 16),
                                edge - rng_below(&edit->random, 2),
                                2 * edge - rng_below(&edit->random, 2)};
    replace_head(edit, head, rng_chance(&edit->random, 5) ? TLI_NEGATIVE : TLI_UNSIGNED,
                 numbers[rng_below(&edit->random, TL_COUNT(numbers))]);
}

/* The value stays, and the node no longer matches its stencil. */
static void change_width(editor *edit)
{
    tli_head token;
    span old = pick_head(edit, ~0U, &token);
    if (token.major > TLI_TAG || token.indefinite)
        return;
    if (token.major == TLI_TEXT || token.major == TLI_BYTES)
        old.size -= (size_t)token.argument;
    size_t width = (size_t)1 << rng_below(&edit->random, 4);
    uint8_t head[TLI_LONGEST_HEAD];
    const uint8_t *end = token.argument > tli_mask(width)
                             ? tli_head_write(head, token.major, token.argument)
                             : tli_wide_write(head, token.major, token.argument, width);
    replace(edit, old, head, (size_t)(end - head));
}

/* Text, and so a name or a field's type, takes the place of other text more often than not. */
static void copy_item(editor *edit)
{
    unsigned majors = rng_chance(&edit->random, 40) ? 1U << TLI_TEXT : ~0U;
    span from = pick_item(edit, majors);
    replace(edit, pick_item(edit, majors), edit->data + from.start, from.size);
}

static void invent_item(editor *edit)
{
    const tl_bytes items[] = {LITERAL("\364"),
                              LITERAL("\366"),
                              LITERAL("\367"),
                              LITERAL("\371\176\1"),
                              LITERAL("\371\0\1"),
                              LITERAL("\372\177\200\0\0"),
                              LITERAL("\100"),
                              LITERAL("\373\177\357\0\0\0\0\0\0"),
                              LITERAL("\142a\0"),
                              LITERAL("\73\377\0\0\0\0\0\0\0"),
                              LITERAL("\202\1\2"),
                              LITERAL("\241\141x\1"),
                              LITERAL("\200"),
                              LITERAL("\330\105\104\1\0\377\377"),
                              LITERAL("\331\261\0\1"),
                              LITERAL("\331\261\1\2"),
                              LITERAL("\331\261\2\3"),
                              LITERAL("\331\261\3\4"),
                              LITERAL("\331\261\4\0"),
                              LITERAL("\331\261\5\241\0\1"),
                              LITERAL("\331\261\6\366"),
                              LITERAL("\143any"),
                              LITERAL("\330\126\110\0\0\0\0\0\0\360\77"),
                              LITERAL("\330\117\110\1\0\0\0\0\0\0\200")};
    tl_bytes item = items[rng_below(&edit->random, TL_COUNT(items))];
    replace(edit, pick_item(edit, ~0U), item.data, item.size);
}

static void change_string(editor *edit)
{
    tli_head token;
    span old = pick_head(edit, 1U << TLI_TEXT | 1U << TLI_BYTES, &token);
    uint8_t string[300];
    if ((token.major != TLI_TEXT && token.major != TLI_BYTES) || token.argument > sizeof string)
        return;
    size_t size = (size_t)token.argument;
    memcpy(string, token.next - size, size);
    size = LLVMFuzzerMutate(string, size, sizeof string);
    replace(edit, old, string, size);
    replace_head(edit, (span){old.start, 0}, token.major, size);
}

/* Repeats or drops the first item of a list, or the first pair of a map. */
static void resize_container(editor *edit)
{
    tli_head token;
    span head = pick_head(edit, 1U << TLI_LIST | 1U << TLI_MAP, &token);
    if ((token.major != TLI_LIST && token.major != TLI_MAP) || token.argument == 0)
        return;
    span first = item_at(edit, head.start + head.size);
    if (token.major == TLI_MAP)
        first.size += item_at(edit, first.start + first.size).size;
    bool grow = rng_chance(&edit->random, 60);
    if (grow)
        replace(edit, (span){first.start, 0}, edit->data + first.start, first.size);
    else
        replace(edit, first, "", 0);
    replace_head(edit, head, token.major, grow ? token.argument + 1 : token.argument - 1);
}

static void copy_record(editor *edit)
{
    span from = pick_record(edit);
    span to = pick_record(edit);
    replace(edit, (span){to.start + to.size, 0}, edit->data + from.start, from.size);
}

static void drop_record(editor *edit)
{
    replace(edit, pick_record(edit), "", 0);
}

static void end_chunk(editor *edit)
{
    replace(edit, (span){pick_record(edit).start, 0}, &(uint8_t){DRAFT_END_CHUNK}, 1);
}

static void change_choice(editor *edit)
{
    edit->data[rng_below(&edit->random, DRAFT_CHOICES)] = (uint8_t)rng_next(&edit->random);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static void (*const changes[])(editor *) = {
        change_number, change_number,    change_number, copy_item,   copy_item,
        invent_item,   resize_container, change_string, copy_record, end_chunk,
        change_choice, drop_record,      change_width};
    editor edit = {data, size, capacity, rng_from_seed(seed)};
    if (size <= DRAFT_CHOICES || size > capacity || rng_chance(&edit.random, 25))
        return LLVMFuzzerMutate(data, size, capacity);
    changes[rng_below(&edit.random, TL_COUNT(changes))](&edit);
    return edit.size;
}
