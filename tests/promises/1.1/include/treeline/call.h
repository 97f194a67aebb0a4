/** What a class's callbacks can ask and do. A call made from a callback that it does not belong to
 *  is TL_ERR_USAGE. Every error goes to the saver or loader, with the place. A `tl_call *` is never
 *  null; it, and the nodes and values that come from it, last until the callback returns. */
#ifndef TREELINE_CALL_H
#define TREELINE_CALL_H

#include "classes.h"
#include "stream.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- In any callback ---- */

/** Fails the save or load with TL_ERR_CALLBACK. `message` is copied, behind the place. */
TL_API void tl_call_fail(tl_call *call, const char *message);
/** The same with another error status, and at `field` of the node unless that is null. */
TL_API void tl_call_fail_as(tl_call *call, tl_status status, const char *field,
                            const char *message);
/** False once anything failed, and in a `create` that has to wait. */
TL_API bool tl_call_ok(const tl_call *call);
/** False when saving. */
TL_API bool tl_call_is_loading(const tl_call *call);
/** The `user` that the saver or loader was opened with. */
TL_API void *tl_call_user(const tl_call *call);
/** The registry's copy of the class at work: the object's own, not a base's. In `attach` it is the
 *  child's, and in `identify` and `parent` the class that the object is known to have. Null if
 *  there is none, as in a save's own `identify`. */
TL_API const tl_class *tl_call_class(const tl_call *call);
/** Whether that class is `class_name` or derives from it. */
TL_API bool tl_call_is_a(const tl_call *call, const char *class_name);
/** The same, and if so makes `*object`, an object of that class, a pointer to its `class_name`. */
TL_API bool tl_call_cast(const tl_call *call, const char *class_name, tl_object *object);
/** The `data` of the class that set the running callback; null in a callback that no class set. */
TL_API void *tl_call_data(const tl_call *call);

/* ---- In `create`, and in `visit` and `migrate` when loading ---- */

/** The node being loaded. */
TL_API const tl_node *tl_call_node(tl_call *call);
/** Its id; quicker than through the node. It also works in `visit` when saving. */
TL_API uint64_t tl_call_id(tl_call *call);
/** Its field called `name`, or by an earlier name that the table gives; absent if there is none.
 *  A field read this way does not count as unknown. In `visit` when saving, it gives what has
 *  been saved under that name, until the next call. */
TL_API tl_value tl_call_field(tl_call *call, const char *name);
/** The target of the reference field `name` as a pointer to `target` (null for any class), or null
 *  for a null reference. It waits as tl_call_await does, whatever the file says of the field. For a
 *  handle, use tl_call_get, or tl_call_await with the field's id. In `visit` when saving, it
 *  gives null, and has the links in that field checked as needs. */
TL_API void *tl_call_need(tl_call *call, const char *name, const char *target);
/** Gives entity `id` as a `target` (null for any class), if it is ready. If not, it returns false,
 *  and `create` must return without making anything: it is called again once all the ids that it
 *  awaited are ready, or one never will be. Outside `create`, that is an error. `object` may be
 *  null. */
TL_API bool tl_call_await(tl_call *call, uint64_t id, const char *target, tl_object *object);
/** Leaves the node out with its descendants, as if it were skipped, and tells `on_loss` the
 *  `reason`. `create` then returns zero; an object that exists is discarded. Since 1.1. */
TL_API void tl_call_drop(tl_call *call, const char *reason);
/** Gives the node's parent as a `class_name` (null for any class); false if it is none. This and
 *  the next also work in `visit` when saving. */
TL_API bool tl_call_parent(tl_call *call, const char *class_name, tl_object *object);
/** Gives the nearest ancestor that is a `class_name`; false if there is none. Its needs are filled.
 *  It costs a step for each level passed. */
TL_API bool tl_call_ancestor(tl_call *call, const char *class_name, tl_object *object);
/** Sets the phase in which this object's `finish` runs. */
TL_API void tl_call_set_phase(tl_call *call, int32_t phase);
/** Stores `value`, from anywhere in the node, in the `field` at `base` as the table would,
 *  references included. False if it is absent or anything failed. In `create`, a need waits as
 *  tl_call_await does, and a link is an error because it has no owner yet. */
TL_API bool tl_call_get(tl_call *call, tl_value value, const tl_field *field, void *base);

/* ---- In `visit`, and since 1.1 in `migrate` ----
 *
 * Each call saves or loads one value, and returns true if it did. It returns false, and leaves the
 * memory alone, when the field is absent or anything failed. `name` is the field's, or the struct
 * member's; it is null for the items of a list and the keys and values of a map. Fields may be
 * visited in any order, and only sometimes. */

/** Any field that a table could hold, at `base` plus its offset. `field` need only last for the
 *  call. So need the memory, unless it holds a link without `on_link`: that is written to later. */
TL_API bool tl_visit_field(tl_call *call, const tl_field *field, void *base);
/** A plain value of `size` bytes: a kind from TL_KIND_BOOL to TL_KIND_BYTES, or TL_KIND_CHAR. */
TL_API bool tl_visit_plain(tl_call *call, const char *name, tl_kind kind, void *value, size_t size);
/** The same for anything that TL_FIELD takes: `TL_VISIT(call, "age", person->age)`. */
#define TL_VISIT(call, name, lvalue)                                                               \
    tl_visit_plain(call, name, TL_KIND_OF_(lvalue), (void *)&(lvalue), sizeof(lvalue))
/** A pointer to a `target` (null for any class), given by its address. A link's pointer must stay
 *  where it is until the load ends; otherwise use tl_visit_field with `on_link`. */
TL_API bool tl_visit_link(tl_call *call, const char *name, void *pointer, const char *target);
TL_API bool tl_visit_need(tl_call *call, const char *name, void *pointer, const char *target);
/** When loading, these point into the node: copy before the callback returns. */
TL_API bool tl_visit_text(tl_call *call, const char *name, tl_text *text);
TL_API bool tl_visit_bytes(tl_call *call, const char *name, tl_bytes *bytes);
TL_API bool tl_visit_value(tl_call *call, const char *name, tl_value *value);

/** `count` when saving. When loading, how many items the next value called `name` has, without
 *  consuming it; `count` if it is absent. Use it to make room for tl_visit_packed. */
TL_API size_t tl_visit_count(tl_call *call, const char *name, size_t count);
/** `count` numbers as one packed array. A shorter saved one leaves the rest alone. */
TL_API bool tl_visit_packed(tl_call *call, const char *name, tl_element element, void *numbers,
                            size_t count);

/** Opens a container. `*count`, its items or pairs, is read when saving and set when loading; it
 *  is never more than the bytes left in the node. Only on true, visit them all and call
 *  tl_visit_end. */
TL_API bool tl_visit_begin_list(tl_call *call, const char *name, size_t *count);
TL_API bool tl_visit_begin_map(tl_call *call, const char *name, size_t *count);
TL_API bool tl_visit_begin_struct(tl_call *call, const char *name);
TL_API void tl_visit_end(tl_call *call);

/** The index of one of the object's children, which is saved as that child's key. If the child is
 *  gone, it returns false and `changed` is told; without `changed`, the load fails. An index just
 *  past the last child stays so. Any other, and any before the object `has_begun` its work, is
 *  saved as a number. Since 1.1. */
TL_API bool tl_visit_position(tl_call *call, const char *name, int64_t *index, bool has_begun);

/** Gives the next field or member earlier names, separated by '|'. The text is not copied. */
TL_API void tl_visit_was(tl_call *call, const char *was);

/** When saving: where to put exactly one free-form value called `name`, before the next tl_visit
 *  call. Load it with tl_visit_value. */
TL_API tl_out *tl_visit_out(tl_call *call, const char *name);
/** When saving: puts the `field` at `base` into that value, as the table would. This is how
 *  objects become references inside it; tl_call_get is its other half. */
TL_API void tl_call_put(tl_call *call, const tl_field *field, const void *base);

#ifdef TL_TO_POINTERS_
#define tl_visit_link(call, name, ...) tl_visit_link(call, name, TL_TO_POINTERS_(__VA_ARGS__))
#define tl_visit_need(call, name, ...) tl_visit_need(call, name, TL_TO_POINTERS_(__VA_ARGS__))
#endif

#ifdef __cplusplus
}
#endif
#endif
