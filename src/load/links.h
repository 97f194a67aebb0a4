/* Links whose targets were not ready. They are logged in order, in the store's spool, and filled in
 * one pass at the end, which can prefetch, and which needs no list of waiters. */
#ifndef TLI_LINKS_H
#define TLI_LINKS_H

#include "classes/call.h"

/* The memory that a table is filling: the object's struct, or a list's items. The game may move
 * either before the end, so a link in it is found again by way of the owner and each pointer. */
typedef struct tli_inside {
    const char *base;               /* Null outside a table. */
    const tl_field *list;           /* Null in the struct. */
    const char *pointer;            /* The list's member, */
    const struct tli_inside *outer; /* which lies in this. */
} tli_inside;

/* Steps into the items of an array. Assigning `*outside` steps back. */
TLI_INLINE void tli_enter_items(tli_inside *inside, tli_inside *outside, const tl_field *field,
                                const char *member, const char *items)
{
    *outside = *inside;
    if (!field->count && inside->base)
        *inside = (tli_inside){items, field, member, outside};
}

/* Where the target of a link goes. */
typedef enum tli_delivery {
    TLI_TO_NOWHERE,
    TLI_TO_TABLE,
    TLI_TO_ADDRESS,
    TLI_TO_CALLBACK
} tli_delivery;

/* What the links from one field have in common. */
typedef struct tli_site {
    const char *class_name;
    const char *field;
    void (*on_link)(tl_call *call, void *data, tl_object owner, uint64_t cookie, tl_object target);
    uint64_t where; /* That of its first link, which a later one may share. */
    uint64_t null_value;
    uint32_t class_number;
    uint32_t target;
    uint32_t size;
    uint32_t lists; /* Pointers between the owner's struct and the link. */
    tl_storage as;
    tli_delivery delivery;
    bool weak;
    uint32_t next; /* Of the same saved field. */
} tli_site;

/* The node that a link is in. */
typedef struct tli_link_owner {
    uint64_t number;
    tl_object object;
    uint32_t hint;  /* Of its id, or else that of the nearest entity above it, */
    uint64_t below; /* and then its index plus one, doubled; plus one if that is not its parent. */
} tli_link_owner;

typedef struct tli_link {
    uint64_t id;
    tli_link_owner owner;
    uint64_t where; /* An offset in the owner's struct, an address, or a cookie. */
    void *data;

    size_t lists; /* Their place in the log. */
    uint32_t site;
} tli_link;

enum {
    TLI_LINKS_AT_ONCE = 32
};

typedef struct tli_links {
    TLI_ARRAY(tli_site) sites;

    tli_link_owner last; /* Of the last link that was logged. */
    tli_link_owner last_but_one;

    size_t read;
    tli_link_owner read_owner;
    tli_link ahead[TLI_LINKS_AT_ONCE]; /* Read, with their targets on the way to the cache. */
    size_t ahead_count;
    size_t ahead_index;
} tli_links;

/* Leaves a reference in the current field for the end. It goes to `to` if the field is a link, and
 * is otherwise only checked. */
bool tli_defer_link(tl_loader *loader, const tl_field *field, uint32_t target, uint64_t id,
                    const char *to);

/* Leaves the keeper's draft of a field for the end, when it is known what its references lead to.
 */
bool tli_defer_draft(tl_loader *loader);

/* Takes back those of the current node. */
void tli_take_back_links(tl_loader *loader);

/* Fills one link. False once all are filled. */
bool tli_fill_link(tl_loader *loader);
/* Stores a target, or its id, as the field holds references. */
bool tli_store_reference(tl_error *error, void *at, size_t size, tl_storage as, uint64_t none,
                         uint64_t id, tl_object object);

#endif
