/* Entries are loaded by the ordinary loader, in place. Every change goes in a journal first, so
 * that a file which fails halfway can be undone. */
#include "cbor/value.h"
#include "treeline/catalog.h"

#include "base/map.h"
#include "base/string_set.h"
#include "treeline/objects.h"

typedef struct entry {
    void *object;
    const char *name; /* Null if the file that added it failed. */
    uint64_t file;    /* The last one that had a node for it. */
} entry;

/* What a name, current or earlier, stands for. */
typedef struct known_name {
    const char *name;
    entry *entry;
    uint64_t file; /* The last one that used the name. */
} known_name;

typedef struct old_value {
    void *place;
    const void *old;
    size_t size;
} old_value;

/* The head of each block that the loader takes. Those that it leaves behind are the strings in
 * entries, which can thus be freed without knowing which fields hold them. */
typedef union block {
    struct {
        union block *previous, *next;
        size_t size;
    } link;
    long double alignment[2];
} block;

struct tl_entries {
    tl_error error; /* From creating it, or of the file being added. */
    tli_memory memory;
    tl_entries_options options;
    tl_limits limits;
    tl_registry *registry;
    size_t object_size;

    block blocks; /* The head of a ring. */
    tli_arena records;
    tli_strings names;
    TLI_ARRAY(known_name *) known_names; /* Of name n, at n - 1. */
    tli_map by_address;

    uint64_t file;
    TLI_ARRAY(old_value) journal;
    tli_arena old_bytes;
};

/* ---- Blocks ---- */

static void *block_allocate(void *user, size_t size)
{
    tl_entries *entries = user;
    if (size > SIZE_MAX - sizeof(block))
        return NULL;
    block *head = tli_allocate(&entries->memory, sizeof *head + size);
    if (!head)
        return NULL;
    *head = (block){.link = {&entries->blocks, entries->blocks.link.next, size}};
    head->link.next->link.previous = entries->blocks.link.next = head;
    return head + 1;
}

static void block_release(void *user, void *bytes, size_t size)
{
    tl_entries *entries = user;
    block *head = (block *)bytes - 1;
    head->link.previous->link.next = head->link.next;
    head->link.next->link.previous = head->link.previous;
    tli_release(&entries->memory, head, sizeof *head + size);
}

/* ---- The journal ---- */

static bool add_to_journal(tl_entries *entries, void *place, size_t size)
{
    const void *old = tli_arena_copy(&entries->memory, &entries->old_bytes, place, size);
    return old && TLI_PUSH(&entries->memory, &entries->journal, (old_value){place, old, size});
}

static void end_journal(tl_entries *entries, bool undo)
{
    for (size_t i = entries->journal.count; undo && i > 0; i--) {
        const old_value *last = &entries->journal.items[i - 1];
        memcpy(last->place, last->old, last->size);
    }
    TLI_ARRAY_RELEASE(&entries->memory, &entries->journal);
    tli_arena_release(&entries->memory, &entries->old_bytes);
}

/* ---- Names and entries ---- */

static known_name *find_name(const tl_entries *entries, tl_text name)
{
    uint32_t number = tli_strings_find(&entries->names, name.data, name.size);
    return number != 0 ? entries->known_names.items[number - 1] : NULL;
}

static entry *find_entry(const tl_entries *entries, tl_text name)
{
    const known_name *found = find_name(entries, name);
    return found ? found->entry : NULL;
}

static known_name *add_name(tl_entries *entries, tl_text name)
{
    known_name *found = find_name(entries, name);
    if (found)
        return found;
    known_name *added = tli_arena_allocate(&entries->memory, &entries->records, 1, sizeof *added);
    if (!added || !TLI_RESERVE(&entries->memory, &entries->known_names, 1) ||
        !tli_strings_add(&entries->memory, &entries->names, name.data, name.size))
        return NULL;
    added->name = entries->names.texts.items[entries->known_names.count].data;
    return entries->known_names.items[entries->known_names.count++] = added;
}

static entry *add_entry(tl_entries *entries)
{
    entry *added = tli_arena_allocate(&entries->memory, &entries->records, 1, sizeof *added);
    void *object = added ? block_allocate(entries, entries->object_size) : NULL;
    tli_entry *slot =
        object ? tli_map_add(&entries->memory, &entries->by_address, tl_object_of(object), 1)
               : NULL;
    if (!slot)
        return NULL;
    slot->value = tl_object_of(added);
    added->object = object;
    if (entries->options.defaults)
        memcpy(object, entries->options.defaults, entries->object_size);
    else
        memset(object, 0, entries->object_size);
    return added;
}

/* Takes the first of `names`, which '|' separates. */
static bool next_name(tl_text *names, tl_text *name)
{
    if (names->size == 0)
        return false;
    const char *bar = memchr(names->data, '|', names->size);
    *name = (tl_text){names->data, bar ? (size_t)(bar - names->data) : names->size};
    size_t taken = name->size + (bar ? 1 : 0);
    *names = (tl_text){names->data + taken, names->size - taken};
    return true;
}

/* Makes `name` stand for `target`. Null on failure. */
static const known_name *give_name(tl_entries *entries, tl_text name, entry *target)
{
    if (name.size == 0 || memchr(name.data, 0, name.size) || memchr(name.data, '|', name.size)) {
        tli_fail(&entries->error, TL_ERR_RANGE, "a name cannot be empty, or hold a NUL or a '|'");
        return NULL;
    }
    known_name *given = add_name(entries, name);
    if (!given || !add_to_journal(entries, given, sizeof *given))
        return NULL;
    if (given->file == entries->file && given->entry != target) {
        tli_fail(&entries->error, TL_ERR_DUPLICATE, "the file has two entries called \"%s\"",
                 given->name);
        return NULL;
    }
    *given = (known_name){given->name, target, entries->file};
    return given;
}

/* The entry that a node is about, old or new, ready to be written to. Null on failure. */
static entry *entry_for_node(tl_entries *entries, tl_text name, tl_text was)
{
    entry *target = find_entry(entries, name);
    /* A patch that knows an entry only by an earlier name does not rename it back. */
    bool renames = !target || was.size > 0;
    tl_text alias;
    for (tl_text rest = was; !target && next_name(&rest, &alias);)
        target = find_entry(entries, alias);
    if (target && target->file == entries->file) {
        tli_fail(&entries->error, TL_ERR_DUPLICATE, "the file has two entries called \"%s\"",
                 target->name);
        return NULL;
    }
    target = target ? target : add_entry(entries);
    if (!target || !add_to_journal(entries, target, sizeof *target) ||
        !add_to_journal(entries, target->object, entries->object_size))
        return NULL;

    const known_name *given = give_name(entries, name, target);
    while (given && next_name(&was, &alias))
        if (!give_name(entries, alias, target))
            return NULL;
    if (!given)
        return NULL;
    *target = (entry){target->object, renames ? given->name : target->name, entries->file};
    return target;
}

static tl_text text_field(tl_call *call, const char *name)
{
    tl_value value = tl_call_field(call, name);
    return value.type == TL_TYPE_ABSENT ? (tl_text){"", 0} : tli_value_utf8(value);
}

static tl_object entry_create(tl_call *call, void *user)
{
    (void)user;
    tl_entries *entries = tl_call_data(call);
    tl_text name = text_field(call, "name");
    tl_text was = text_field(call, "was");
    if (!tl_call_ok(call))
        return 0;
    const entry *opened = entry_for_node(entries, name, was);
    if (!opened)
        tl_call_fail_as(call, entries->error.status, "name", entries->error.message);
    return opened ? tl_object_of(opened->object) : 0;
}

/* ---- The public calls ---- */

tl_entries *tl_entries_create(const tl_class *entry_class, const tl_entries_options *options)
{
    tl_entries_options copy;
    tl_class description;
    tl_error refusal = {0};
    TLI_COPY_SIZED(tl_entries_options, &copy, options, &refusal);
    if (TLI_COPY_SIZED(tl_class, &description, entry_class, &refusal) && description.size == 0)
        tli_fail(&refusal, TL_ERR_USAGE, "the class of a catalog's entries has no size");
    tl_entries *entries = tli_handle_allocate(copy.allocator, sizeof *entries);
    if (!entries)
        return NULL;
    entries->options = copy;
    entries->error = refusal;
    entries->limits = tli_limits(copy.limits, &entries->error);
    tli_memory_init(&entries->memory, copy.allocator, entries->limits.memory, &entries->error);
    entries->blocks.link.previous = entries->blocks.link.next = &entries->blocks;

    description.create = entry_create;
    description.data = entries;
    entries->object_size = description.size;
    entries->registry = tl_registry_create(copy.allocator);
    tl_registry_add(entries->registry, &description);
    return entries;
}

void tl_entries_destroy(tl_entries *entries)
{
    if (!entries)
        return;
    for (block *head = entries->blocks.link.next; head != &entries->blocks;) {
        block *next = head->link.next;
        tli_release(&entries->memory, head, sizeof *head + head->link.size);
        head = next;
    }
    tli_arena_release(&entries->memory, &entries->records);
    tli_strings_release(&entries->memory, &entries->names);
    TLI_ARRAY_RELEASE(&entries->memory, &entries->known_names);
    tli_map_release(&entries->memory, &entries->by_address);
    tl_registry_destroy(entries->registry);
    tli_handle_release(&entries->memory, entries, sizeof *entries);
}

bool tl_entries_add_source(tl_entries *entries, const tl_source *source, tl_error *error)
{
    if (!entries)
        return tli_error_report(NULL, error);
    if (entries->file == 0 && tli_failed(&entries->error))
        return tli_error_report(&entries->error, error);
    entries->error = (tl_error){0};
    entries->file++;
    tl_unknown unknown = entries->options.skip_unknown ? TL_UNKNOWN_SKIP : TL_UNKNOWN_REFUSE;
    tl_allocator allocator = {
        .allocate = block_allocate, .release = block_release, .user = entries};
    tl_load_options options = {.struct_size = sizeof options,
                               .allocator = &allocator,
                               .limits = &entries->limits,
                               .unknown_classes = unknown,
                               .unknown_fields = unknown};
    tl_loader *loader =
        tl_loader_open_source(source, entries->registry, entries->options.user, &options);
    while (tl_loader_step(loader, TL_NO_DEADLINE) == TL_MORE)
        continue;
    bool ok = tl_loader_close(loader, error);
    end_journal(entries, !ok);
    return ok;
}

bool tl_entries_add(tl_entries *entries, const char *path, tl_error *error)
{
    tl_source source = {.struct_size = sizeof source, .path = path};
    return tl_entries_add_source(entries, &source, error);
}

const void *tl_entries_find(const tl_entries *entries, const char *name)
{
    const entry *found =
        entries && name ? find_entry(entries, (tl_text){name, strlen(name)}) : NULL;
    return found ? found->object : NULL;
}

const char *tl_entries_name(const tl_entries *entries, const void *object)
{
    const tli_entry *slot =
        entries ? tli_map_find(&entries->by_address, tl_object_of(object), 1) : NULL;
    return slot ? ((const entry *)tl_pointer(slot->value))->name : NULL;
}

static bool catalog_find(void *entries, const char *name, tl_object *found)
{
    *found = tl_object_of(tl_entries_find(entries, name));
    return *found != 0;
}

static const char *catalog_name_of(void *entries, tl_object object)
{
    return tl_entries_name(entries, tl_pointer(object));
}

void tl_entries_fill_catalog(tl_entries *entries, tl_catalog *catalog)
{
    catalog->find = catalog_find;
    catalog->name_of = catalog_name_of;
    catalog->data = entries;
}
