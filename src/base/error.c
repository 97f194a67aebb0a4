#include "base/error.h"

#include "base/utf8.h"

#include <stdio.h>

#define SPELL(major, minor, patch) #major "." #minor "." #patch
#define SPELL_VALUES(major, minor, patch) SPELL(major, minor, patch)

const char *tl_version(void)
{
    return SPELL_VALUES(TL_VERSION_MAJOR, TL_VERSION_MINOR, TL_VERSION_PATCH);
}

const char *tl_status_name(tl_status status)
{
    static const char *const progress[] = {"ok", "more to do", "nothing yet", "waiting"};
    static const char *const errors[] = {
        "wrong usage",   "out of memory",   "limit reached", "I/O error",  "not a save",
        "newer version", "truncated",       "damaged",       "malformed",  "missing entity",
        "duplicate id",  "circle of needs", "wrong class",   "wrong type", "out of range",
        "unknown name",  "callback failed", "cancelled",     "busy"};
    if (status >= 0 && (size_t)status < TL_COUNT(progress))
        return progress[status];
    if (status < 0 && status >= -(int)TL_COUNT(errors))
        return errors[-status - 1];
    return "unknown status";
}

/* Messages quote names from files, and end up in terminals and logs. */
static void make_printable(char *text)
{
    uint8_t *at = (uint8_t *)text;
    const uint8_t *end = at + strlen(text);
    while (at < end) {
        size_t size = tli_utf8_character(at, end);
        bool control = *at < 0x20 || *at == 0x7f || (size == 2 && *at == 0xc2 && at[1] < 0xa0);
        if (size == 0 || control)
            *at++ = '?';
        else
            at += size;
    }
}

static void print(char *text, size_t capacity, const char *format, va_list arguments)
    TLI_PRINTF(3, 0);

static void print(char *text, size_t capacity, const char *format, va_list arguments)
{
    if (vsnprintf(text, capacity, format, arguments) < 0)
        text[0] = '\0';
    make_printable(text);
}

bool tli_vfail(tl_error *error, tl_status status, const char *format, va_list arguments)
{
    if (tli_failed(error))
        return false;
    *error = (tl_error){.status = status};
    print(error->message, sizeof error->message, format, arguments);
    return false;
}

bool tli_fail(tl_error *error, tl_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tli_vfail(error, status, format, arguments);
    va_end(arguments);
    return false;
}

bool tli_fail_with(tl_error *error, const tl_error *cause)
{
    if (!tli_failed(error))
        *error = *cause;
    return false;
}

void tli_error_append(tl_error *error, const char *format, ...)
{
    size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    print(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}

void tli_error_prepend(tl_error *error, const char *format, ...)
{
    char rest[sizeof error->message];
    memcpy(rest, error->message, sizeof rest);
    va_list arguments;
    va_start(arguments, format);
    print(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    tli_error_append(error, "%s", rest);
}

static void copy_name(char *to, size_t capacity, const char *name)
{
    (void)snprintf(to, capacity, "%s", name ? name : "");
    make_printable(to);
}

void tli_error_set_node(tl_error *error, uint64_t node, uint64_t id, const char *class_name,
                        const char *field)
{
    error->node = node;
    error->id = id;
    copy_name(error->class_name, sizeof error->class_name, class_name);
    copy_name(error->field, sizeof error->field, field);
}

void tli_path_begin(tl_error *error, const tli_step *node, const char *field)
{
    tli_error_set_node(error, node->number, node->id, node->class_name, field);
    tli_error_prepend(error, "%s%s: ", field ? "." : "", error->field);
}

bool tli_path_step(tl_error *error, const tli_step *step, unsigned steps_before)
{
    enum {
        MOST_STEPS = 6
    };
    const char *joint = steps_before ? " > " : "";
    if (step->id)
        tli_error_prepend(error, "%.63s %" PRIu64 "%s", step->class_name, step->id, joint);
    else if (step->is_child && steps_before < MOST_STEPS)
        tli_error_prepend(error, "%.63s[%" PRIu64 "]%s", step->class_name, step->index, joint);
    else if (step->number)
        tli_error_prepend(error, "%.63s (node %" PRIu64 ")%s", step->class_name, step->number,
                          joint);
    else
        tli_error_prepend(error, "%.63s%s", step->class_name, joint);
    return !step->id && step->is_child && steps_before < MOST_STEPS;
}

void tli_error_place(tl_error *error, uint64_t node, uint64_t id, const char *class_name,
                     const char *field)
{
    tli_step step = {.class_name = class_name, .id = id, .number = node};
    tli_path_begin(error, &step, field);
    tli_path_step(error, &step, 0);
}

bool tli_error_report(const tl_error *error, tl_error *out)
{
    if (out && error)
        *out = *error;
    else if (out)
        *out = (tl_error){.status = TL_ERR_MEMORY, .message = "out of memory"};
    return error && !tli_failed(error);
}
