/** For a layer that fits another language's objects to the saver and the loader, as treeline.hpp
 *  does. A game has no need of it. All of it is since 1.1. */
#ifndef TREELINE_LAYER_H
#define TREELINE_LAYER_H

#include "objects.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Members that only the engine's code can open ---- */

/** A field's `data`, if it is a list with the `count_type` TL_ADAPTED, or is of TL_KIND_TEXT or
 *  TL_KIND_CUSTOM, or both. It is not copied. It never changes size. */
typedef struct tl_adapter {
    void *data;
    /** For a list: where its items lie now, side by side, and how many they are. */
    void *(*items)(void *data, void *list, size_t *count);
    /** Gives the list `count` new items in place of those it had, and returns where they lie. */
    void *(*resize)(tl_call *call, void *data, void *list, size_t count);
    bool starts_empty; /**< So `resize` need not be called for no items. */
    tl_text (*get_text)(const void *value);
    void (*set_text)(tl_call *call, void *value, tl_text text);
    /** Saves or loads one value, by a tl_visit call with a null name. */
    void (*visit)(tl_call *call, void *data, void *value);
    /** Optional, and tried before `visit`: these write or read the value's bytes in format 1, on a
     *  little-endian machine. They return its end, or null to leave it to `visit`. It must hold no
     *  reference, and nest 32 deep at most. `state` is the tl_layer's. There are 512 bytes of room
     *  at least, and what is read has been checked. */
    uint8_t *(*put)(tl_call *call, void *state, void *data, const void *value, uint8_t *at,
                    const uint8_t *end);
    const uint8_t *(*get)(tl_call *call, void *state, void *data, void *value, const uint8_t *at,
                          const tl_text *names);
} tl_adapter;

enum {
    TL_ADAPTED = 64
};

/* ---- The layer's part in one save or load ---- */

/** The slot of a child that one of its parent's fields owns, and links to. */
#define TL_SLOT_OWNED "treeline.owned"
/** Those of a root and of a shared root, after which may come a colon and a name. */
#define TL_SLOT_ROOT "treeline.root"
#define TL_SLOT_SHARED_ROOT "treeline.shared_root"

/** It starts zeroed, and each callback is optional. The library owns the struct, and may add
 *  members at its end. */
typedef struct tl_layer {
    void *state;
    /** Takes an object in TL_SLOT_OWNED or a shared one, as soon as its fields are read, unless the
     *  call fails. Neither is attached then, but for a shared root. */
    void (*adopt)(tl_call *call, void *state, uint64_t id, tl_object object, tl_storage as,
                  bool is_root);
    /** The object of the current node is discarded, and its links are taken back. */
    void (*take_back)(void *state);
    /** Runs once all links are filled, before any `finish`, and again while it returns true. */
    bool (*linked)(tl_call *call, void *state);
    /** Likewise once a save has read its last object, or a load has finished or discarded its. */
    bool (*end)(tl_call *call, void *state);
    /** Is told what a load's `on_loss` is. */
    void (*on_loss)(void *state, tl_loss loss, const tl_error *cause);
    /** Runs when the saver or loader is freed; after a load that has kept data, when that is. */
    void (*release)(void *state);
    /** Set by a load: the number of the last node that was created or found, its object, and the
     *  depth of the deepest whose parent has `has_slot`. */
    uint64_t node;
    tl_object object;
    uint32_t depth;
    const char *slot; /**< In `attach_root`: that of the root, or null. */

    /** In a save in steps: runs before each call returns to the game. */
    void (*pause)(tl_call *call, void *state);
} tl_layer;

TL_API tl_layer *tl_call_layer(tl_call *call);
/** A call for use between callbacks, with tl_call_layer and tl_call_fail_as. The handle must not be
 *  null. */
TL_API tl_call *tl_saver_call(tl_saver *saver);
TL_API tl_call *tl_loader_call(tl_loader *loader);

/** As tl_saver_add_handle, in a `slot` that is null or one of the two for roots. With `is_shared`,
 *  references of TL_AS_SHARED may lead to it. */
TL_API void tl_saver_add_root(tl_saver *saver, const char *class_name, tl_object root,
                              const char *slot, bool is_shared);

/** The same for tl_saver_begin_handles. */
TL_API void tl_saver_begin_roots(tl_saver *saver, const char *class_name, const tl_object *roots,
                                 size_t count, const char *slot, bool is_shared);

/** For a `visit` whose fields refer to each other's contents. It never changes size. */
typedef struct tl_occasion {
    uint64_t handle; /**< Another number for each saver and loader. */
    /** Zero, or in a save with kept data a digest of the file that it came from. */
    uint64_t lineage;
    uint64_t id;       /**< Of the object that is being saved, or zero. */
    bool is_tentative; /**< What is being encoded may never reach the file. */
    bool is_in_steps;
} tl_occasion;

TL_API tl_occasion tl_call_occasion(tl_call *call);
/** When loading: runs `check` once all links are filled. If that returns a message, it is reported
 *  as a TL_LOSS_FIELD; a load that is strict and has no `on_loss` fails with it. */
TL_API void tl_call_check_at_end(tl_call *call, const char *(*check)(tl_call *call, void *data),
                                 void *data);

/** For a container that has no place for a null link, as a Lua table has not: a number to hold on
 *  to if `reference` is never filled, since its target may be kept. Zero if the load keeps nothing.
 *  With `is_copy` another ticket stands for this reference too, and the result is zero. */
TL_API uint64_t tl_call_ticket(tl_call *call, tl_value reference, bool is_copy);
/** When saving: the id to put for a ticket; zero if its entity is gone, or this save does not have
 *  that load's kept data. */
TL_API uint64_t tl_call_redeem(tl_call *call, uint64_t ticket);

/** Grows with each link that a load leaves for the end, and with each child or shared object that a
 *  save is to read after the running callback. */
TL_API uint64_t tl_call_put_off(const tl_call *call);
/** Whether `address` is that of a local variable of the running callback, or of what that calls. */
TL_API bool tl_call_is_local(const tl_call *call, const void *address);
/** As tl_call_await, but it neither waits nor fails. */
TL_API bool tl_call_peek(tl_call *call, uint64_t id, const char *target, tl_object *object);

/** In an adapter's `put`: the number of a name, which is declared if it is new. */
TL_API uint32_t tl_call_name(tl_call *call, tl_text name);

/* ---- In `visit` ---- */

/** As tl_visit_field for one value of TL_KIND_CUSTOM. */
TL_API bool tl_visit_adapted(tl_call *call, const char *name, const tl_adapter *adapter,
                             void *value);

/** When loading: the type of the next value called `name`, which is not consumed. */
TL_API tl_type tl_visit_type(tl_call *call, const char *name);
/** Saves null; or consumes the value, and returns whether it is there. */
TL_API bool tl_visit_null(tl_call *call, const char *name);
/** Opens a union as TL_UNION stores it. Each of `cases` is a name, and any earlier ones after '|'.
 *  `*index` is read when saving and set when loading. Only on true, visit one value with a null
 *  name and call tl_visit_end. An unknown case follows the load's `unknown_fields`, if that is no
 *  more than `most`. One that is kept comes back in place of null, or of a case that holds null. */
TL_API bool tl_visit_begin_case(tl_call *call, const char *name, const char *const *cases,
                                size_t count, size_t *index, tl_unknown most);
/** When loading: says that the open list or map will lack each item whose key stays null. Kept data
 *  then has those back in a save. */
TL_API void tl_visit_sparse(tl_call *call);

/** In a class that has `has_slot`. When saving, notes that the node has this slot, be it empty.
 *  When loading, false if it had none of this name or of one in `was`; a file of 1.0 gives true. */
TL_API bool tl_visit_slot(tl_call *call, const char *slot, const char *was);
/** When saving: gives the node a child of class number `class_number`, after those of `next_child`.
 *  `slot` must last for the save. */
TL_API void tl_visit_child(tl_call *call, const char *slot, uint32_t class_number, tl_object child);

#ifdef __cplusplus
}
#endif
#endif
