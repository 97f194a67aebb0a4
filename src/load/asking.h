/* Finding a node's fields by name for its callbacks, and knowing which were read. They mostly ask
 * for the same fields in the same order for every node of a layout. So the last node's questions
 * are kept with their answers, and one that comes again costs a comparison. */
#ifndef TLI_ASKING_H
#define TLI_ASKING_H

#include "classes/call.h"
#include "format/node.h"

/* A checked value. */
typedef struct tli_item {
    const uint8_t *at; /* Null if there is none. */
    tl_type declared;  /* The type of a whole field, or TL_TYPE_ABSENT. */
} tli_item;

typedef enum tli_taking {
    TLI_TAKE, /* The caller moves `at` to the value's end. */
    TLI_READ, /* It counts as read, but `at` stays. */
    TLI_PEEK
} tli_taking;

typedef struct tli_question {
    const char *quick; /* The name, if this takes the field at `at`, by the name that it has. */
    tl_type declared;
    uint32_t field;     /* The count of fields if it is absent. */
    uint32_t following; /* The field that `at` is at afterwards. */
    tli_taking taking;
    bool follows;     /* The field lies at `at`. */
    const char *name; /* Null after the last. */
    const char *was;
} tli_question;

/* Those of one layout. */
typedef struct tli_questions {
    TLI_ARRAY(tli_question) list;
    const tli_question *enough; /* The questions before this one leave nothing unknown unread. */
    bool has_alias;             /* One has been answered by an earlier name. */
    uint32_t first_field;       /* Where `at` starts. */
} tli_questions;

typedef struct tli_asker {
    const tli_question *next;
    const uint8_t *at;
    uint32_t field;    /* The one that is being read. */
    tli_strings words; /* The names that no layout has. */
} tli_asker;

/* Takes the next field, if that is the one called `name`. */
TLI_INLINE tli_item tli_ask_again(tli_asker *asker, const char *name)
{
    const tli_question *question = asker->next;
    if (TLI_UNLIKELY(!question->quick || !name || strcmp(question->quick, name) != 0))
        return (tli_item){NULL, TL_TYPE_ABSENT};
    asker->next = question + 1;
    asker->field = question->field;
    return (tli_item){asker->at, question->declared};
}

/* The answer, if this is the question that came here last time; otherwise null. */
TLI_INLINE const tli_question *tli_recall(tli_asker *asker, const char *name, const char *was,
                                          tli_taking taking)
{
    const tli_question *known = asker->next;
    bool same = name && known->name && known->taking == taking && strcmp(known->name, name) == 0 &&
                (was && known->was ? strcmp(known->was, was) == 0 : was == known->was);
    return same ? asker->next++ : NULL;
}

/* A name belongs to the field that has it now, but `visit` tells that too late. */
void tli_fail_alias(tl_error *error, const char *name);

/* Answers a new question with the field called `name`, or else one of the names in `was` that
 * is no field of class `of` now. Null on failure. */
const tli_question *tli_ask(tli_asker *asker, tli_questions *questions, tli_memory *memory,
                            const tli_class *of, const tl_layout *layout, tli_question asked);

#endif
