#include "text/header.h"

#include "support/failure.h"
#include "text/binary.h"
#include "text/expect.h"
#include "text/put.h"

/* A header, and what it points to besides the JSON. */
typedef struct draft {
    tl_header header;
    TLI_ARRAY(tl_dependency) dependencies;
    buffer thumbnail;
    tl_out *fields;
    tl_out *restart;
    bool unchecked;
} draft;

static bool read_dependencies(draft *d, const json *array, tl_error *error)
{
    static const char *const keys[] = {"name", "version", NULL};
    if (!is_given(array))
        return true;
    if (!expect_kind(array, JSON_ARRAY, "\"dependencies\"", error))
        return false;
    EACH_ITEM (item, array) {
        const json *given[2];
        tl_dependency dependency = {NULL, ""};
        if (!expect_members(item, "a dependency", keys, given, error) ||
            !expect_name(given[0], "\"name\"", &dependency.name, error) ||
            !expect_name(given[1], "\"version\"", &dependency.version, error))
            return false;
        if (!dependency.name)
            return FAIL_AT(error, item->line, "a dependency needs a \"name\"");
        PUSH(&d->dependencies, dependency);
    }
    d->header.dependencies = d->dependencies.items;
    d->header.dependency_count = d->dependencies.count;
    return true;
}

static bool read_thumbnail(draft *d, const json *text, tl_error *error)
{
    if (!is_given(text))
        return true;
    if (text->kind != JSON_STRING || !parse_base64(&d->thumbnail, json_text(text)))
        return fail_expected(text, "\"thumbnail\"", "base64", error);
    d->header.thumbnail = (tl_bytes){d->thumbnail.data, d->thumbnail.size};
    return true;
}

static bool read_value(const draft *d, const json *given, tl_out **out, tl_value *value,
                       tl_error *error)
{
    if (!given)
        return true;
    *out = tl_out_create(NULL);
    putter to = {.out = *out, .error = error, .unchecked = d->unchecked};
    bool ok = put_field(&to, given, TL_TYPE_ANY);
    buffer_release(&to.bytes);
    *value = tl_out_value(*out);
    if (!ok || value->type != TL_TYPE_ABSENT)
        return ok;
    tl_error refusal = {0};
    tl_out_destroy(*out, &refusal);
    *out = NULL;
    tli_fail(error, refusal.status, "line %" PRIu64 ": in the header: %s", given->line,
             refusal.message);
    return false;
}

static bool read_header(draft *d, const json *object, tl_error *error)
{
    enum {
        GAME,
        SAVE_VERSION,
        KIND,
        BUILD,
        TITLE,
        DATE,
        PLAY_TIME,
        MAP,
        ENTITY_COUNT,
        DEPENDENCIES,
        FIELDS,
        RESTART,
        THUMBNAIL,
        KEY_COUNT
    };
    static const char *const keys[KEY_COUNT + 1] = {
        "game", "save_version", "kind",         "build",  "title",   "date",     "play_time",
        "map",  "entity_count", "dependencies", "fields", "restart", "thumbnail"};
    const json *given[KEY_COUNT];
    tl_header *h = &d->header;
    uint64_t date = 0;
    bool ok = expect_members(object, "the header", keys, given, error) &&
              expect_name(given[GAME], "\"game\"", &h->game, error) &&
              expect_uint32(given[SAVE_VERSION], "\"save_version\"", &h->save_version, error) &&
              expect_uint32(given[KIND], "\"kind\"", &h->kind, error) &&
              expect_wide(given[BUILD], 0, UINT64_MAX, "\"build\"", &h->build, error) &&
              expect_name(given[TITLE], "\"title\"", &h->title, error) &&
              expect_wide(given[DATE], INT64_MIN, INT64_MAX, "\"date\", in seconds since 1970,",
                          &date, error) &&
              expect_wide(given[PLAY_TIME], 0, UINT64_MAX, "\"play_time\"", &h->play_time, error) &&
              expect_name(given[MAP], "\"map\"", &h->map, error) &&
              expect_wide(given[ENTITY_COUNT], 0, UINT64_MAX, "\"entity_count\"", &h->entity_count,
                          error) &&
              read_dependencies(d, given[DEPENDENCIES], error) &&
              read_value(d, given[FIELDS], &d->fields, &h->fields, error) &&
              read_value(d, given[RESTART], &d->restart, &h->restart, error) &&
              read_thumbnail(d, given[THUMBNAIL], error);
    h->date = (int64_t)date;
    return ok;
}

tl_writer *open_with_header(const json *object, const tl_sink *sink, tl_write_options options,
                            tl_error *error)
{
    draft d = {.header = {.struct_size = sizeof(tl_header)}, .unchecked = options.unchecked};
    options.header = &d.header;
    tl_writer *writer = read_header(&d, object, error) ? tl_writer_open_sink(sink, &options) : NULL;
    tl_out_destroy(d.fields, NULL);
    tl_out_destroy(d.restart, NULL);
    buffer_release(&d.thumbnail);
    RELEASE(&d.dependencies);
    return writer;
}
