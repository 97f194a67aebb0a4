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

const char *tli_head_decode(const uint8_t *at, const uint8_t *end, tli_head *head)
{
    static const char overrun[] = "a value runs past the end of its record";
    size_t left = (size_t)(end - at);
    *head = (tli_head){.next = end};
    if (left == 0)
        return overrun;
    tli_major major = (tli_major)(*at >> 5);
    unsigned info = *at & 31U;
    bool counted = major >= TLI_BYTES && major <= TLI_MAP;
    /* Versions of libcbor differ on these tags, simple values and huge lengths. */
    if (major == TLI_TAG && info >= 6 && info <= 20) {
        *head = (tli_head){info, at + 1, TLI_TAG, false};
        return NULL;
    }
    if (major == TLI_SIMPLE && (info < 20 || info == 24))
        return "a simple value other than false, true, null or undefined";
    if (counted && info == 26 && left > 4 && at[1] > INT8_MAX)
        return overrun;
    if (counted && info == 27 && left > 8 && tli_load_be64(at + 1) > INT32_MAX)
        return overrun;

    struct cbor_decoder_result result = cbor_stream_decode(at, left, &callbacks, head);
    if (result.status == CBOR_DECODER_NEDATA)
        return overrun;
    if (result.status != CBOR_DECODER_FINISHED)
        return "bytes that are not CBOR";
    head->next = at + result.read;
    for (size_t i = 1; head->major == TLI_FLOAT && i < result.read; i++)
        head->argument = head->argument << 8 | at[i];
    if ((major == TLI_LIST || major == TLI_MAP) && head->argument > left - result.read)
        return overrun;
    return NULL;
}

const uint8_t *tli_container_end(const uint8_t *at)
{
    for (uint64_t left = 1; left > 0; left--) {
        unsigned major = *at >> 5;
        uint64_t argument = tli_argument_read(&at);
        if (major == TLI_BYTES || major == TLI_TEXT)
            at += argument;
        else if (major == TLI_LIST || major == TLI_MAP)
            left += argument << (major == TLI_MAP);
        else
            left += major == TLI_TAG;
    }
    return at;
}

uint8_t *tli_head_encode(uint8_t *at, tli_major major, uint64_t argument)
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

uint8_t *tli_zero_encode(uint8_t *at, tl_type type, size_t width)
{
    if (type == TL_TYPE_BOOL)
        return at + cbor_encode_bool(false, at, TLI_LONGEST_HEAD);
    if (type == TL_TYPE_F32)
        return at + cbor_encode_single(0, at, TLI_LONGEST_HEAD);
    if (type == TL_TYPE_F64)
        return at + cbor_encode_double(0, at, TLI_LONGEST_HEAD);
    /* Given a byte, libcbor takes the shortest head. */
    size_t size = width == 8   ? cbor_encode_uint64(0, at, TLI_LONGEST_HEAD)
                  : width == 4 ? cbor_encode_uint32(0, at, TLI_LONGEST_HEAD)
                  : width == 2 ? cbor_encode_uint16(0, at, TLI_LONGEST_HEAD)
                               : cbor_encode_uint8(width ? UINT8_MAX : 0, at, TLI_LONGEST_HEAD);
    memset(at + 1, 0, width);
    return at + size;
}
