/** Classes that register themselves, with one macro beside their definition.
 *
 *  The library has no global state, so the list is the engine's: define one `tl_class_list` at file
 *  scope, without an initialiser. TL_REGISTER adds to it before `main` starts, or when a shared
 *  library is loaded.
 *
 *  A linker leaves out each member of a static library that nothing refers to, and its classes
 *  with it. Link such code as object files (a CMake OBJECT library) or as a whole archive:
 *  `--whole-archive`, `-force_load` or `/WHOLEARCHIVE`. A shared library that has registered a
 *  class must stay loaded as long as the list is used. */
#ifndef TREELINE_REGISTER_H
#define TREELINE_REGISTER_H

#include "classes.h"

/** One registered class. If you link one in without TL_REGISTER, set the `struct_size` of its
 *  description: here zero means the members of 1.0. It never changes size. */
typedef struct tl_listed_class {
    const tl_class *description;
    const struct tl_listed_class *next;
} tl_listed_class;

/** The classes in no particular order, which has no effect on files. It never changes size. */
typedef struct tl_class_list {
    const tl_listed_class *first;
} tl_class_list;

/** Calls tl_registry_add for each class in `list`, which no other thread may be adding to. */
static inline void tl_registry_add_list(tl_registry *registry, const tl_class_list *list)
{
    /* A plug-in built with 1.0 lists smaller classes, whose size may be zero. */
#pragma push_macro("tl_registry_add")
#undef tl_registry_add
    for (const tl_listed_class *listed = list->first; listed; listed = listed->next)
        tl_registry_add(registry, listed->description);
#pragma pop_macro("tl_registry_add")
}

/** At file scope, adds to `list` the tl_class whose initialisers follow `tag`, an identifier that
 *  is unique in the program:
 *  `TL_REGISTER(actors, Door, TL_CLASS(Door, door_fields), .base = "Actor");` */
#define TL_REGISTER(list, tag, ...)                                                                \
    static const tl_class tl_class_##tag = {__VA_ARGS__};                                          \
    TL_BEFORE_MAIN_(tl_register_##tag)                                                             \
    {                                                                                              \
        static tl_class sized_;                                                                    \
        static tl_listed_class listed;                                                             \
        listed.description = tl_class_sized_(&tl_class_##tag, &sized_);                            \
        listed.next = (list).first;                                                                \
        (list).first = &listed;                                                                    \
    }                                                                                              \
    struct tl_takes_a_semicolon

/* ---- The macro's insides ---- */

static inline const tl_class *tl_class_sized_(const tl_class *given_, tl_class *copy_)
{
    return TL_SIZED_(given_, *copy_);
}

/* clang-format off */
#if defined(__cplusplus)
/* Unlike a constructor attribute, this runs after the class's own initialisers. */
#define TL_BEFORE_MAIN_(function)                                                                  \
    static void function(void);                                                                    \
    static const bool function##_done = (function(), true);                                        \
    static void function(void)
#elif defined(__GNUC__) || defined(__clang__)
#define TL_BEFORE_MAIN_(function) __attribute__((constructor)) static void function(void)
#elif defined(_MSC_VER)
/* The C runtime calls each pointer in this section. /include stops the optimiser from dropping
 * it, and takes the symbol as the linker sees it: on x86, with an underscore. */
#pragma section(".CRT$XCU", read)
#if defined(_M_IX86)
#define TL_KEEP_SYMBOL_ "/include:_"
#else
#define TL_KEEP_SYMBOL_ "/include:"
#endif
#define TL_BEFORE_MAIN_(function)                                                                  \
    static void function(void);                                                                    \
    __pragma(comment(linker, TL_KEEP_SYMBOL_ #function "_entry"))                                  \
    __declspec(allocate(".CRT$XCU")) void (*const function##_entry)(void) = function;              \
    static void function(void)
#else
#error "This compiler has no known way to run code before main. Call tl_registry_add instead."
#endif
/* clang-format on */

#endif
