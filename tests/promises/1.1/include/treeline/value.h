/** Values: reading them through `tl_value`, writing them through `tl_out`. */
#ifndef TREELINE_VALUE_H
#define TREELINE_VALUE_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The type of a value. Those from TL_TYPE_ANY to TL_TYPE_WEAK_NEED are also the types that a
 *  layout can give a field; every other value goes in a TL_TYPE_ANY field. */
typedef enum tl_type {
    TL_TYPE_ABSENT = 0, /**< No value: the field was left out. */
    TL_TYPE_ANY = 1,    /**< A field that takes any value. No value has this type. */
    TL_TYPE_BOOL = 2,
    TL_TYPE_INT = 3,  /**< An integer that fits int64_t. */
    TL_TYPE_UINT = 4, /**< An integer in a uint field, or one above INT64_MAX elsewhere. */
    TL_TYPE_F32 = 5,
    TL_TYPE_F64 = 6,
    TL_TYPE_TEXT = 7,
    TL_TYPE_BYTES = 8,
    TL_TYPE_NAME = 9,       /**< An enum or catalog name: text that a file stores once. */
    TL_TYPE_LINK = 10,      /**< A reference that may be filled in after its owner exists. */
    TL_TYPE_WEAK_LINK = 11, /**< A link that becomes null if its target is not there. */
    TL_TYPE_NEED = 12,      /**< A reference that is ready before its owner is created. */
    TL_TYPE_WEAK_NEED = 13, /**< A need that becomes null if its target never comes. */
    TL_TYPE_LIST = 14,
    TL_TYPE_MAP = 15,    /**< Keys and values of any type, in the order written. */
    TL_TYPE_STRUCT = 16, /**< A map whose keys are names. */
    TL_TYPE_PACKED = 17, /**< Numbers of one type, stored as they lie in memory (RFC 8746). */
    TL_TYPE_NULL = 18,
    TL_TYPE_UNDEFINED = 19,
    TL_TYPE_F16 = 20,
    TL_TYPE_TAG = 21,     /**< A CBOR tag that means nothing to Treeline, around one item. */
    TL_TYPE_NEGATIVE = 22 /**< An integer below INT64_MIN; read it with tl_value_cbor. */
} tl_type;

/** The static word for `type` in files and messages, such as "weak-link". */
TL_API const char *tl_type_name(tl_type type);

/** The type of a packed array's numbers. */
typedef enum tl_element {
    TL_U8 = 1,
    TL_I8 = 2,
    TL_U16 = 3,
    TL_I16 = 4,
    TL_U32 = 5,
    TL_I32 = 6,
    TL_U64 = 7,
    TL_I64 = 8,
    TL_F32 = 9,
    TL_F64 = 10
} tl_element;

/** The size of one such number; zero if `element` is none of them. */
TL_API size_t tl_element_size(tl_element element);

/* ---- Reading ---- */

/** A view of one value, valid as long as the node, header or `tl_out` it came from. A zeroed one is
 *  absent. Asking for the wrong type gives zero or empty, and puts TL_ERR_TYPE or TL_ERR_RANGE on
 *  the handle that the value came from. Only `type` is public; the struct never changes size. */
typedef struct tl_value {
    tl_type type;
    uint32_t private_field;
    uint64_t private_bits;
    const void *private_data;
    size_t private_size;
    void *private_scope;
} tl_value;

/** A boolean; no other type converts to one. */
TL_API bool tl_value_bool(tl_value value);
/** Any integer that fits the result. */
TL_API int64_t tl_value_int(tl_value value);
TL_API uint64_t tl_value_uint(tl_value value);
/** Any float, or an integer that the result holds exactly. An f64 rounds into an f32, but one too
 *  large for it is an error. */
TL_API float tl_value_f32(tl_value value);
TL_API double tl_value_f64(tl_value value);
/** The bits of an f16, f32 or f64 as stored. Some processors alter a NaN that is returned as a
 *  float; this never does. */
TL_API uint64_t tl_value_float_bits(tl_value value);
/** Text or bytes, where they lie in the value, or a name. A name ends with a NUL and lives as long
 *  as its reader. */
TL_API tl_text tl_value_text(tl_value value);
/** Bytes or text, where they lie in the value. */
TL_API tl_bytes tl_value_bytes(tl_value value);
/** The id in a reference of any kind; zero for a null reference and for null. */
TL_API uint64_t tl_value_id(tl_value value);
/** The number of a TL_TYPE_TAG. Its content is its only item. */
TL_API uint64_t tl_value_tag(tl_value value);
/** The items in a list or packed array, or the pairs in a map or struct. */
TL_API size_t tl_value_count(tl_value value);
/** The type of a packed array's numbers. */
TL_API tl_element tl_value_element(tl_value value);
/** Copies a packed array, or a list of numbers, into `numbers`, which has room for `capacity` of
 *  type `element`. Numbers of another type convert as single values do. Returns how many were
 *  copied; too little room is TL_ERR_RANGE. */
TL_API size_t tl_value_unpack(tl_value value, tl_element element, void *numbers, size_t capacity);
/** The value under the text or name `key` in a map or struct; absent if there is none. */
TL_API tl_value tl_value_find(tl_value value, const char *key);
/** The value's CBOR as stored. Names in it are numbers that only its own file can resolve. */
TL_API tl_bytes tl_value_cbor(tl_value value);

/** A position among the items of a container. It is private, and never changes size. */
typedef struct tl_items {
    tl_value private_container;
    size_t private_offset;
    size_t private_left;
} tl_items;

/** The items of a list or tag, or the keys and values of a map or struct in turn. */
TL_API tl_items tl_value_items(tl_value value);
/** Gives the next item; false after the last. */
TL_API bool tl_items_next(tl_items *items, tl_value *item);

/* ---- Writing ---- */

/** Takes values in order: a node's fields, or one value that stands alone. Every call copies its
 *  arguments. An error, such as a value that does not suit its field, goes to the handle that the
 *  out came from. */
typedef struct tl_out tl_out;

/** Names the next value: a member of the open struct, or a further field of the node. Returns
 *  `out`, so that `tl_put_int(tl_put_key(out, "age"), 7)` reads as one line. */
TL_API tl_out *tl_put_key(tl_out *out, const char *name);

/** Leaves out the next field of the node's layout. */
TL_API void tl_put_absent(tl_out *out);
/** Plain values. Floats keep their bits, as far as the processor passes them on unchanged. */
TL_API void tl_put_null(tl_out *out);
TL_API void tl_put_bool(tl_out *out, bool value);
TL_API void tl_put_f32(tl_out *out, float value);
TL_API void tl_put_f64(tl_out *out, double value);
/** Either call suits an int or a uint field, if the value fits. */
TL_API void tl_put_int(tl_out *out, int64_t value);
TL_API void tl_put_uint(tl_out *out, uint64_t value);
/** A TL_TYPE_F16, F32 or F64 with exactly these bits. */
TL_API void tl_put_float_bits(tl_out *out, tl_type type, uint64_t bits);
/** Text that is not UTF-8 is stored as bytes, which tl_value_text reads too. */
TL_API void tl_put_text(tl_out *out, const char *text, size_t size);
/** Text that ends with a NUL. */
TL_API void tl_put_string(tl_out *out, const char *text);
/** Any bytes. `data` may be null if `size` is zero. */
TL_API void tl_put_bytes(tl_out *out, const void *data, size_t size);
/** Text that a file stores only once, however often it is put. */
TL_API void tl_put_name(tl_out *out, const char *name);
/** A reference of one of the four reference types. Id zero is a null reference. */
TL_API void tl_put_reference(tl_out *out, tl_type type, uint64_t id);
/** The same with TL_TYPE_LINK, and with TL_TYPE_NEED. */
TL_API void tl_put_link(tl_out *out, uint64_t id);
TL_API void tl_put_need(tl_out *out, uint64_t id);
/** `count` numbers of type `element`, in the byte order of this machine. */
TL_API void tl_put_packed(tl_out *out, tl_element element, const void *numbers, size_t count);

/** Opens a container, up to the matching tl_put_end. A map takes keys and values in turn, a struct
 *  takes tl_put_key before each value, and a tag takes one value. */
TL_API void tl_put_begin_list(tl_out *out);
TL_API void tl_put_begin_map(tl_out *out);
TL_API void tl_put_begin_struct(tl_out *out);
TL_API void tl_put_begin_tag(tl_out *out, uint64_t tag);
TL_API void tl_put_end(tl_out *out);

/** Copies a value, from any file, with its names and references. */
TL_API void tl_put_value(tl_out *out, tl_value value);
/** Copies one item of free-form CBOR. Heads become the shortest and lengths definite; floats keep
 *  their width and bits. Simple values other than false, true, null and undefined are refused, and
 *  so are Treeline's tags for names and structs, whose numbers mean nothing outside a file. */
TL_API void tl_put_cbor(tl_out *out, const void *cbor, size_t size);

/** Starts a value that stands alone, such as a header's fields. It cannot hold names, structs or
 *  references. `allocator` may be null. */
TL_API tl_out *tl_out_create(const tl_allocator *allocator);
/** The one value put so far, valid until tl_out_destroy; absent after an error. */
TL_API tl_value tl_out_value(tl_out *out);
/** Frees an out made by tl_out_create. False if anything on it, or on its value, failed. */
TL_API bool tl_out_destroy(tl_out *out, tl_error *error);

/* ---- Passing each struct's size; see TL_SIZED_ in base.h ---- */

#ifndef TL_EXPLICIT_SIZES
static inline tl_out *tl_out_create_sized_(const tl_allocator *allocator_)
{
    tl_allocator copy_;
    return tl_out_create(TL_SIZED_(allocator_, copy_));
}

#define tl_out_create tl_out_create_sized_
#endif

#ifdef __cplusplus
}
#endif
#endif
