/* Objects that the engine builds: finding each by its key, and telling the engine what a patch has
 * changed. A parent's children are listed once, and stay listed until the load ends. */
#ifndef TLI_BUILT_H
#define TLI_BUILT_H

#include "base/map.h"
#include "classes/siblings.h"

typedef struct tli_built_object {
    tl_object object;
    uint32_t class_number;
} tli_built_object;

/* An object whose children are listed. */
typedef struct tli_brood {
    tl_object object;
    uint32_t class_number;
    uint32_t first; /* Among the siblings. */
    uint32_t count;
    uint32_t next;    /* The one that the next saved child is likely to be. */
    uint32_t changes; /* Of tl_change. */
    bool is_indexed;
} tli_brood;

typedef struct tli_built {
    tli_siblings siblings;
    TLI_ARRAY(tli_brood) broods;      /* Each comes after its parent's. */
    tli_map by_node;                  /* Their numbers, from 1. */
    tli_map by_slot;                  /* Of the children of those that are indexed. */
    TLI_ARRAY(tli_built_object) tops; /* Of the trees that are being filled. */
    uint32_t found;                   /* The current node's sibling plus one, or zero. */
    uint32_t own;                     /* Its own brood, or zero. */
    bool is_top;
    size_t compared;
} tli_built;

/* Whether the current node is one to find among its parent's children. */
bool tli_is_built(const tl_loader *loader);
/* Finds the current node's object. If there is none, the node is dropped. */
bool tli_find_built(tl_loader *loader);
/* The current node's object, which has a key, is about to be filled. */
bool tli_begin_built(tl_loader *loader, const tli_class *of);
/* It has been filled, or else turned back. */
bool tli_end_built(tl_loader *loader, const tli_class *of, bool is_filled);
/* The current node is left out. */
void tli_lose_built(tl_loader *loader);

/* The children of the current node's object; null on failure. */
tli_brood *tli_own_brood(tl_loader *loader);
/* The index of the one in `slot`, or the count. */
uint32_t tli_find_in_brood(tl_loader *loader, tli_brood *brood, tl_text slot);

/* Each of these does a little of its work, and returns false once that is done. */
bool tli_report_changes(tl_loader *loader);
bool tli_report_failure(tl_loader *loader);
/* It leaves `tops`, since a load can fail until its very end. */
bool tli_built_release_some(tli_memory *memory, tli_built *built);

#endif
