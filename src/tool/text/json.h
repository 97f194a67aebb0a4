/* Parses JSON, one top-level value at a time, into a flat run of tokens that know their lines. */
#ifndef TOOL_JSON_H
#define TOOL_JSON_H

#include "support/buffer.h"

typedef enum json_kind {
    JSON_NULL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT
} json_kind;

/* An array is followed by its items, and an object by its keys and values in turn. */
typedef struct json {
    const char *text; /* A string's content, or another scalar as typed. It ends with a NUL. */
    uint64_t line;
    uint32_t size; /* Bytes of text, items of an array or pairs of an object. */
    uint32_t span; /* The tokens that it takes, itself included. */
    json_kind kind;
} json;

static inline tl_text json_text(const json *value)
{
    return (tl_text){value->text, value->size};
}

/* The token after `value` and everything in it. */
static inline const json *json_after(const json *value)
{
    return value + value->span;
}

/* The value of a key is `key + 1`. */
#define EACH_ITEM(item, array)                                                                     \
    for (const json *(item) = (array) + 1; (item) < json_after(array); (item) = json_after(item))
#define EACH_KEY(key, object)                                                                      \
    for (const json *(key) = (object) + 1; (key) < json_after(object);                             \
         (key) = json_after((key) + 1))

typedef struct json_parser json_parser;

/* Takes each top-level value, or each item of one that is an array. It lasts until the next one
 * starts. False stops the parser. */
typedef bool json_callback(void *user, const json *value);

/* `on_value` may be null. */
json_parser *json_parser_create(json_callback *on_value, void *user, tl_error *error);
/* Parses one whole line. Repeated keys and half surrogate pairs are errors. */
bool json_parser_feed(json_parser *parser, tl_text line, uint64_t number);
/* The last complete value. */
const json *json_parser_value(const json_parser *parser);
/* The item at work, from 1, while the outer array is on its first line; otherwise zero. */
uint64_t json_parser_item(const json_parser *parser);
/* False if a value is still open. */
bool json_parser_finish(json_parser *parser);
void json_parser_destroy(json_parser *parser);

/* One of the texts that occurs twice, or null. It may reorder them. */
const tl_text *find_repeated(tl_text *texts, size_t count);

#endif
