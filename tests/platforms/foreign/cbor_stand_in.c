/* The functions of libcbor that Treeline calls, so that the rest can run where that has no build.
 */
#include <cbor.h>

enum {
    ONE_BYTE = 24,
    EIGHT_BYTES = 27,
    INDEFINITE = 31
};

static size_t width_of(unsigned info)
{
    return info >= ONE_BYTE && info <= EIGHT_BYTES ? (size_t)1 << (info - ONE_BYTE) : 0;
}

static size_t encode_as(unsigned info, cbor_type major, uint64_t argument, unsigned char *to,
                        size_t capacity)
{
    size_t width = width_of(info);
    if (width >= capacity)
        return 0;
    to[0] = (unsigned char)(major << 5 | info);
    for (size_t i = width; i > 0; i--, argument >>= 8)
        to[i] = (unsigned char)argument;
    return 1 + width;
}

static size_t encode(cbor_type major, uint64_t argument, unsigned char *to, size_t capacity)
{
    unsigned info = argument < ONE_BYTE ? (unsigned)argument : ONE_BYTE;
    while (info >= ONE_BYTE && info < EIGHT_BYTES && argument >> 8 * width_of(info))
        info++;
    return encode_as(info, major, argument, to, capacity);
}

/* Treeline writes a float's bits itself, and asks only for zero. */
#define FIXED_ENCODER(name, type, major, info)                                                     \
    size_t name(type argument, unsigned char *to, size_t capacity)                                 \
    {                                                                                              \
        return encode_as(info, major, (uint64_t)argument, to, capacity);                           \
    }

FIXED_ENCODER(cbor_encode_uint16, uint16_t, CBOR_TYPE_UINT, ONE_BYTE + 1)
FIXED_ENCODER(cbor_encode_uint32, uint32_t, CBOR_TYPE_UINT, ONE_BYTE + 2)
FIXED_ENCODER(cbor_encode_uint64, uint64_t, CBOR_TYPE_UINT, EIGHT_BYTES)
FIXED_ENCODER(cbor_encode_single, float, CBOR_TYPE_FLOAT_CTRL, ONE_BYTE + 2)
FIXED_ENCODER(cbor_encode_double, double, CBOR_TYPE_FLOAT_CTRL, EIGHT_BYTES)
FIXED_ENCODER(cbor_encode_bool, bool, CBOR_TYPE_FLOAT_CTRL,
              argument ? CBOR_CTRL_TRUE : CBOR_CTRL_FALSE)

#define ENCODER(name, type, major)                                                                 \
    size_t name(type argument, unsigned char *to, size_t capacity)                                 \
    {                                                                                              \
        return encode(major, argument, to, capacity);                                              \
    }

ENCODER(cbor_encode_uint8, uint8_t, CBOR_TYPE_UINT)
ENCODER(cbor_encode_uint, uint64_t, CBOR_TYPE_UINT)
ENCODER(cbor_encode_negint, uint64_t, CBOR_TYPE_NEGINT)
ENCODER(cbor_encode_bytestring_start, size_t, CBOR_TYPE_BYTESTRING)
ENCODER(cbor_encode_string_start, size_t, CBOR_TYPE_STRING)
ENCODER(cbor_encode_array_start, size_t, CBOR_TYPE_ARRAY)
ENCODER(cbor_encode_map_start, size_t, CBOR_TYPE_MAP)
ENCODER(cbor_encode_tag, uint64_t, CBOR_TYPE_TAG)

/* Treeline takes a float's bits from the bytes, so none is decoded here. */
static bool report_simple(unsigned info, const struct cbor_callbacks *on, void *context)
{
    if (info == CBOR_CTRL_FALSE || info == CBOR_CTRL_TRUE)
        on->boolean(context, info == CBOR_CTRL_TRUE);
    else if (info == CBOR_CTRL_NULL)
        on->null(context);
    else if (info == CBOR_CTRL_UNDEF)
        on->undefined(context);
    else if (info > ONE_BYTE)
        on->float8(context, 0);
    else
        return false;
    return true;
}

static bool report(cbor_data head, uint64_t argument, const struct cbor_callbacks *on,
                   void *context)
{
    unsigned major = *head >> 5;
    unsigned info = *head & 31U;
    if (info > EIGHT_BYTES) {
        const cbor_simple_callback marks[] = {[CBOR_TYPE_BYTESTRING] = on->byte_string_start,
                                              [CBOR_TYPE_STRING] = on->string_start,
                                              [CBOR_TYPE_ARRAY] = on->indef_array_start,
                                              [CBOR_TYPE_MAP] = on->indef_map_start,
                                              [CBOR_TYPE_FLOAT_CTRL] = on->indef_break};
        if (info != INDEFINITE || !marks[major])
            return false;
        marks[major](context);
        return true;
    }
    if (major == CBOR_TYPE_FLOAT_CTRL)
        return report_simple(info, on, context);
    if (major == CBOR_TYPE_ARRAY || major == CBOR_TYPE_MAP)
        (major == CBOR_TYPE_MAP ? on->map_start : on->array_start)(context, (size_t)argument);
    else if (major == CBOR_TYPE_UINT || major == CBOR_TYPE_NEGINT || major == CBOR_TYPE_TAG)
        (major == CBOR_TYPE_TAG    ? on->tag
         : major == CBOR_TYPE_UINT ? on->uint64
                                   : on->negint64)(context, argument);
    else if (major == CBOR_TYPE_STRING)
        on->string(context, head + 1 + width_of(info), argument);
    else
        on->byte_string(context, head + 1 + width_of(info), argument);
    return true;
}

struct cbor_decoder_result cbor_stream_decode(cbor_data head, size_t size,
                                              const struct cbor_callbacks *on, void *context)
{
    const struct cbor_decoder_result short_of_bytes = {.status = CBOR_DECODER_NEDATA};
    if (size == 0 || size <= width_of(*head & 31U))
        return short_of_bytes;
    unsigned major = *head >> 5;
    unsigned info = *head & 31U;
    uint64_t argument = info < ONE_BYTE ? info : 0;
    size_t read = 1;
    while (read <= width_of(info))
        argument = argument << 8 | head[read++];
    if (major == CBOR_TYPE_BYTESTRING || major == CBOR_TYPE_STRING) {
        if (argument > size - read)
            return short_of_bytes;
        read += argument;
    }
    if (!report(head, argument, on, context))
        return (struct cbor_decoder_result){.status = CBOR_DECODER_ERROR};
    return (struct cbor_decoder_result){.read = read, .status = CBOR_DECODER_FINISHED};
}
