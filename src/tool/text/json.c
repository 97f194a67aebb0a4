#include "text/json.h"

#include "support/escape.h"
#include "support/failure.h"

#include <stdio.h>
#include <yajl/yajl_parse.h>

enum {
    /* A value nests 256 deep, and its text takes up to three levels for each. */
    MAX_NESTING = 800,
    FEW_TEXTS = 12,
    CONTEXT_SIZE = 16
};

struct json_parser {
    yajl_handle yajl;
    json_callback *on_value;
    void *user;
    tl_error *error;
    uint64_t line;
    TLI_ARRAY(json) tokens;
    buffer
        texts; /* The scalars' texts in order. It moves, so tokens point into it only at the end. */
    TLI_ARRAY(tl_text) keys;
    uint64_t array_line; /* Where the outer array starts, while one is open. */
    uint64_t array_items;
    size_t open_count;
    size_t open[MAX_NESTING];
};

static int by_text(const void *a, const void *b)
{
    return texts_compare(*(const tl_text *)a, *(const tl_text *)b);
}

const tl_text *find_repeated(tl_text *texts, size_t count)
{
    bool sorted = count > FEW_TEXTS;
    if (sorted)
        qsort(texts, count, sizeof *texts, by_text);
    for (size_t i = 1; i < count; i++) {
        for (size_t earlier = sorted ? i - 1 : 0; earlier < i; earlier++) {
            if (texts_equal(texts[earlier], texts[i]))
                return &texts[i];
        }
    }
    return NULL;
}

static bool check_keys(json_parser *parser, const json *object)
{
    parser->keys.count = 0;
    EACH_KEY (key, object)
        PUSH(&parser->keys, json_text(key));
    const tl_text *repeated = find_repeated(parser->keys.items, parser->keys.count);
    if (!repeated)
        return true;
    uint64_t line = object->line;
    EACH_KEY (key, object) {
        if (texts_equal(json_text(key), *repeated))
            line = key->line;
    }
    return FAIL_AT(parser->error, line, "the key \"%s\" is repeated", excerpt_of(*repeated).text);
}

static bool end_value(json_parser *parser)
{
    json *tokens = parser->tokens.items;
    const char *text = parser->texts.data;
    for (size_t i = 0; i < parser->tokens.count; i++) {
        if (tokens[i].kind < JSON_ARRAY) {
            tokens[i].text = text;
            text += tokens[i].size + 1;
        }
    }
    for (size_t i = 0; i < parser->tokens.count; i++) {
        if (tokens[i].kind == JSON_OBJECT && tokens[i].size > 1 && !check_keys(parser, &tokens[i]))
            return false;
    }
    parser->tokens.count = 0;
    parser->texts.size = 0;
    if (parser->on_value && !parser->on_value(parser->user, tokens))
        return false;
    parser->array_items++;
    return true;
}

static bool add_token(json_parser *parser, json_kind kind, size_t size)
{
    if (size >= UINT32_MAX || parser->tokens.count >= UINT32_MAX)
        return FAIL_AT(parser->error, parser->line, "the value is too large");
    if (parser->open_count > 0)
        parser->tokens.items[parser->open[parser->open_count - 1]].size++;
    json token = {.line = parser->line, .size = (uint32_t)size, .span = 1, .kind = kind};
    PUSH(&parser->tokens, token);
    return true;
}

static int add_scalar(json_parser *parser, json_kind kind, tl_text text)
{
    buffer_add(&parser->texts, text.data, text.size);
    buffer_add_char(&parser->texts, '\0');
    return add_token(parser, kind, text.size) && (parser->open_count > 0 || end_value(parser));
}

static int open_container(json_parser *parser, json_kind kind)
{
    if (parser->open_count == MAX_NESTING)
        return FAIL_AT(parser->error, parser->line, "arrays and objects nest too deeply");
    if (!add_token(parser, kind, 0))
        return false;
    parser->open[parser->open_count++] = parser->tokens.count - 1;
    return true;
}

static int on_close(void *user)
{
    json_parser *parser = user;
    if (parser->open_count == 0) {
        parser->array_line = 0;
        return true;
    }
    size_t start = parser->open[--parser->open_count];
    json *container = &parser->tokens.items[start];
    container->span = (uint32_t)(parser->tokens.count - start);
    if (container->kind == JSON_OBJECT)
        container->size /= 2;
    return parser->open_count > 0 || end_value(parser);
}

static int on_null(void *parser)
{
    return add_scalar(parser, JSON_NULL, text_of("null"));
}

static int on_bool(void *parser, int value)
{
    return add_scalar(parser, JSON_BOOL, text_of(value ? "true" : "false"));
}

static int on_number(void *parser, const char *text, size_t size)
{
    return add_scalar(parser, JSON_NUMBER, (tl_text){text, size});
}

static int on_string(void *parser, const unsigned char *text, size_t size)
{
    return add_scalar(parser, JSON_STRING, (tl_text){(const char *)text, size});
}

static int on_object(void *parser)
{
    return open_container(parser, JSON_OBJECT);
}

static int on_array(void *user)
{
    json_parser *parser = user;
    if (parser->open_count > 0 || parser->array_line > 0)
        return open_container(parser, JSON_ARRAY);
    parser->array_line = parser->line;
    parser->array_items = 0;
    return true;
}

json_parser *json_parser_create(json_callback *on_value, void *user, tl_error *error)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_bool,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_string,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    json_parser *parser = calloc(1, sizeof *parser);
    MUST(parser);
    parser->yajl = yajl_alloc(&callbacks, NULL, parser);
    yajl_config(parser->yajl, yajl_allow_multiple_values, 1);
    parser->on_value = on_value;
    parser->user = user;
    parser->error = error;
    return parser;
}

/* Whether `at` starts a \u escape of a surrogate whose second digit is one of `digits`. */
static bool is_surrogate(const char *at, const char *end, const char *digits)
{
    return end - at >= 6 && at[0] == '\\' && at[1] == 'u' && (at[2] == 'd' || at[2] == 'D') &&
           at[3] != '\0' && strchr(digits, at[3]);
}

/* yajl would turn half a pair into '?', or join it to whatever follows. */
static bool check_surrogates(json_parser *parser, tl_text line)
{
    const char *end = line.data + line.size;
    const char *at = memchr(line.data, '\\', line.size);
    while (at && end - at > 2) {
        if (is_surrogate(at, end, "89abAB") && is_surrogate(at + 6, end, "cdefCDEF"))
            at += 6;
        else if (is_surrogate(at, end, "89abcdefABCDEF"))
            return FAIL_AT(parser->error, parser->line, "%s is half a surrogate pair",
                           excerpt_of((tl_text){at, 6}).text);
        at = memchr(at + 2, '\\', (size_t)(end - at - 2));
    }
    return true;
}

/* The part of the line around where the parser stopped. */
static tl_text text_near(tl_text line, size_t column)
{
    size_t start = column > CONTEXT_SIZE ? column - CONTEXT_SIZE : 0;
    size_t end = column + CONTEXT_SIZE < line.size ? column + CONTEXT_SIZE : line.size;
    while (start < end && strchr(" \t\r\n", line.data[start]))
        start++;
    while (start < end && strchr(" \t\r\n", line.data[end - 1]))
        end--;
    return (tl_text){line.data + start, start < end ? end - start : 0};
}

static const char *advice_for(const char *cause, const char *near)
{
    if (strstr(cause, "UTF8"))
        return "; save the file as UTF-8";
    if (strstr(near, "NaN") || strstr(near, "Infinity"))
        return "; write such a float as {\"$f64\": \"nan\"}, with \"nan\", \"inf\" or \"-inf\"";
    return "";
}

static bool fail_syntax(json_parser *parser, tl_text line)
{
    unsigned char *message = yajl_get_error(parser->yajl, 0, NULL, 0);
    const char *cause = message ? strstr((const char *)message, ": ") : NULL;
    cause = cause ? cause + 2 : "";
    int size = (int)strlen(cause);
    while (size > 0 && strchr(".\n", cause[size - 1]))
        size--;
    size_t column = yajl_get_bytes_consumed(parser->yajl);
    excerpt near = excerpt_of(text_near(line, column < line.size ? column : line.size));
    char start[64] = "";
    if (parser->open_count > 0 && parser->tokens.items[0].line != parser->line)
        snprintf(start, sizeof start, ", in the value that starts on line %" PRIu64,
                 parser->tokens.items[0].line);
    (void)FAIL_AT(parser->error, parser->line, "not JSON near `%s`%s: %.*s%s", near.text, start,
                  size, cause, advice_for(cause, near.text));
    yajl_free_error(parser->yajl, message);
    return false;
}

bool json_parser_feed(json_parser *parser, tl_text line, uint64_t number)
{
    parser->line = number;
    if (!check_surrogates(parser, line))
        return false;
    yajl_status status = yajl_parse(parser->yajl, (const unsigned char *)line.data, line.size);
    return status == yajl_status_error ? fail_syntax(parser, line) : status == yajl_status_ok;
}

const json *json_parser_value(const json_parser *parser)
{
    return parser->tokens.items;
}

uint64_t json_parser_item(const json_parser *parser)
{
    return parser->array_line > 0 && parser->array_line == parser->line ? parser->array_items + 1
                                                                        : 0;
}

bool json_parser_finish(json_parser *parser)
{
    uint64_t line = parser->open_count > 0 ? parser->tokens.items[0].line : parser->array_line;
    return line == 0 || FAIL_AT(parser->error, line,
                                "the text ends before the value that starts here is closed");
}

void json_parser_destroy(json_parser *parser)
{
    if (!parser)
        return;
    yajl_free(parser->yajl);
    RELEASE(&parser->tokens);
    RELEASE(&parser->keys);
    buffer_release(&parser->texts);
    free(parser);
}
