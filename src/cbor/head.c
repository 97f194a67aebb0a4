#include "cbor/head.h"

#include <cbor.h>

#if CBOR_MAJOR_VERSION == 0 && CBOR_MINOR_VERSION < 9
typedef size_t cbor_length;
#else
typedef uint64_t cbor_length;
#endif

static void found(void *context, tli_major major, uint64_t argument, bool indefinite)
{
    *(tli_head *)context = (tli_head){argument, NULL, major, indefinite};
}

/* libcbor has a callback for each kind and width of head. */
#define ON_NUMBER(name, type, major)                                                               \
    static void name(void *context, type argument)                                                 \
    {                                                                                              \
        found(context, major, argument, false);                                                    \
    }
#define ON_STRING(name, major)                                                                     \
    static void name(void *context, cbor_data data, cbor_length size)                              \
    {                                                                                              \
        (void)data;                                                                                \
        found(context, major, size, false);                                                        \
    }
#define ON_MARK(name, major, argument, indefinite)                                                 \
    static void name(void *context)                                                                \
    {                                                                                              \
        found(context, major, argument, indefinite);                                               \
    }

ON_NUMBER(on_u8, uint8_t, TLI_UNSIGNED)
ON_NUMBER(on_u16, uint16_t, TLI_UNSIGNED)
ON_NUMBER(on_u32, uint32_t, TLI_UNSIGNED)
ON_NUMBER(on_u64, uint64_t, TLI_UNSIGNED)
ON_NUMBER(on_n8, uint8_t, TLI_NEGATIVE)
ON_NUMBER(on_n16, uint16_t, TLI_NEGATIVE)
ON_NUMBER(on_n32, uint32_t, TLI_NEGATIVE)
ON_NUMBER(on_n64, uint64_t, TLI_NEGATIVE)
ON_NUMBER(on_list, cbor_length, TLI_LIST)
ON_NUMBER(on_map, cbor_length, TLI_MAP)
ON_NUMBER(on_tag, uint64_t, TLI_TAG)
ON_STRING(on_bytes, TLI_BYTES)
ON_STRING(on_text, TLI_TEXT)
ON_MARK(on_open_bytes, TLI_BYTES, 0, true)
ON_MARK(on_open_text, TLI_TEXT, 0, true)
ON_MARK(on_open_list, TLI_LIST, 0, true)
ON_MARK(on_open_map, TLI_MAP, 0, true)
ON_MARK(on_break, TLI_BREAK, 0, true)
ON_MARK(on_null, TLI_SIMPLE, TLI_NULL, false)
ON_MARK(on_undefined, TLI_SIMPLE, TLI_UNDEFINED, false)

static void on_bool(void *context, bool value)
{
    found(context, TLI_SIMPLE, value ? TLI_TRUE : TLI_FALSE, false);
}

/* Passing a float may alter a NaN, so its bits are taken from the bytes afterwards. */
static void on_float(void *context, float value)
{
    (void)value;
    found(context, TLI_FLOAT, 0, false);
}

static void on_double(void *context, double value)
{
    (void)value;
    found(context, TLI_FLOAT, 0, false);
}

static const struct cbor_callbacks callbacks = {
    .uint8 = on_u8,
    .uint16 = on_u16,
    .uint32 = on_u32,
    .uint64 = on_u64,
    .negint8 = on_n8,
    .negint16 = on_n16,
    .negint32 = on_n32,
    .negint64 = on_n64,
    .byte_string = on_bytes,
    .byte_string_start = on_open_bytes,
    .string = on_text,
    .string_start = on_open_text,
    .array_start = on_list,
    .indef_array_start = on_open_list,
    .map_start = on_map,
    .indef_map_start = on_open_map,
    .tag = on_tag,
    .float2 = on_float,
    .float4 = on_float,
    .float8 = on_double,
    .undefined = on_undefined,
    .null = on_null,
    .boolean = on_bool,
    .indef_break = on_break,
};

const char *tli_head_decode(const uint8_t *at, const uint8_t *end, tli_head *token)
{
    static const char overrun[] = "a value runs past the end of its record";
    size_t left = (size_t)(end - at);
    *token = (tli_head){.next = end};
    if (left == 0)
        return overrun;
    tli_major major = (tli_major)(*at >> 5);
    unsigned info = *at & 31U;
    bool counted = major >= TLI_BYTES && major <= TLI_MAP;
    /* Versions of libcbor differ on these tags, simple values and huge lengths. */
    if (major == TLI_TAG && info >= 6 && info <= 20) {
        *token = (tli_head){info, at + 1, TLI_TAG, false};
        return NULL;
    }
    if (major == TLI_SIMPLE && (info < 20 || info == 24))
        return "a simple value other than false, true, null or undefined";
    if (counted && info == 26 && left > 4 && at[1] > INT8_MAX)
        return overrun;
    if (counted && info == 27 && left > 8 && tli_load_be64(at + 1) > INT32_MAX)
        return overrun;

    struct cbor_decoder_result result = cbor_stream_decode(at, left, &callbacks, token);
    if (result.status == CBOR_DECODER_NEDATA)
        return overrun;
    if (result.status != CBOR_DECODER_FINISHED)
        return "bytes that are not CBOR";
    token->next = at + result.read;
    for (size_t i = 1; token->major == TLI_FLOAT && i < result.read; i++)
        token->argument = token->argument << 8 | at[i];
    if ((major == TLI_LIST || major == TLI_MAP) && token->argument > left - result.read)
        return overrun;
    return NULL;
}

const uint8_t *tli_item_end(const uint8_t *at, const uint8_t *end)
{
    for (uint64_t left = 1; left > 0; left--) {
        tli_head token = tli_head_at(at, end);
        at = token.next;
        if (token.major == TLI_LIST || token.major == TLI_MAP)
            left += token.argument << (token.major == TLI_MAP);
        left += token.major == TLI_TAG;
    }
    return at;
}

uint8_t *tli_head_write_general(uint8_t *at, tli_major major, uint64_t argument)
{
    switch (major) {
    case TLI_NEGATIVE:
        return at + cbor_encode_negint(argument, at, TLI_LONGEST_HEAD);
    case TLI_BYTES:
        return at + cbor_encode_bytestring_start((size_t)argument, at, TLI_LONGEST_HEAD);
    case TLI_TEXT:
        return at + cbor_encode_string_start((size_t)argument, at, TLI_LONGEST_HEAD);
    case TLI_LIST:
        return at + cbor_encode_array_start((size_t)argument, at, TLI_LONGEST_HEAD);
    case TLI_MAP:
        return at + cbor_encode_map_start((size_t)argument, at, TLI_LONGEST_HEAD);
    case TLI_TAG:
        return at + cbor_encode_tag(argument, at, TLI_LONGEST_HEAD);
    default:
        return at + cbor_encode_uint(argument, at, TLI_LONGEST_HEAD);
    }
}
