/* Gives the library each struct that has a `struct_size`, as programs of every age would. Each lies
 * just before a page that cannot be read, so a library that reads too much crashes. */
#define _DEFAULT_SOURCE
#include "check.h"

#include <sys/mman.h>
#include <treeline/catalog.h>
#include <unistd.h>

#define SAVE "sizes.tl"

static char *page_end;
static tl_registry *classes;

/* ---- One use of each struct. True if it went well; `error` has the outcome. ---- */

static bool commit(tl_writer *writer)
{
    return tl_writer_commit(writer, &error);
}

static bool read_through(tl_reader *reader)
{
    for (const tl_node *node; tl_reader_next(reader, &node);)
        continue;
    return tl_reader_close(reader, &error);
}

static bool use_write_options(const void *options)
{
    return commit(tl_writer_open("other.tl", options));
}

static bool use_read_options(const void *options)
{
    return read_through(tl_reader_open(SAVE, options));
}

static bool use_save_options(const void *options)
{
    return tl_saver_commit(tl_saver_open("other.tl", classes, NULL, options), &error);
}

static void add_nothing(tl_saver *saver, void *user)
{
    (void)saver, (void)user;
}

static bool use_in_autosave(const void *options)
{
    tl_autosave *autosave = tl_autosave_create(NULL);
    tl_autosave_start(autosave, "other.tl", classes, NULL, options, add_nothing);
    return tl_autosave_destroy(autosave, &error);
}

static bool use_load_options(const void *options)
{
    return tl_load(SAVE, classes, NULL, options, &error);
}

static bool use_in_recovery(const void *options)
{
    tl_good_save good;
    return tl_find_good_save(SAVE, options, &good, &error);
}

static bool use_pending_options(const void *options)
{
    tl_reader *reader = tl_reader_open(SAVE, NULL);
    tl_pending_close(tl_pending_open(reader, options), NULL);
    return tl_reader_close(reader, &error);
}

static bool use_list_options(const void *options)
{
    return tl_listing_close(tl_listing_open(".", options), &error);
}

static bool use_salvage_options(const void *options)
{
    return tl_salvage(SAVE, "other.tl", options, NULL, &error);
}

static bool add_entries(const tl_class *entry_class, const tl_entries_options *options)
{
    tl_entries *entries = tl_entries_create(entry_class, options);
    bool added = tl_entries_add(entries, SAVE, &error);
    tl_entries_destroy(entries);
    return added;
}

static const tl_class plain_class = {.name = "Plain", .size = 8};

static bool use_entries_options(const void *options)
{
    return add_entries(&plain_class, options);
}

static bool use_for_entries(const void *description)
{
    return add_entries(description, NULL);
}

static bool check_and_destroy(tl_registry *registry)
{
    bool good = tl_registry_check(registry, &error);
    tl_registry_destroy(registry);
    return good;
}

static bool use_class(const void *description)
{
    tl_registry *registry = tl_registry_create(NULL);
    tl_registry_add(registry, description);
    return check_and_destroy(registry);
}

static bool use_catalog(const void *catalog)
{
    tl_registry *registry = tl_registry_create(NULL);
    tl_registry_add_catalog(registry, catalog);
    return check_and_destroy(registry);
}

static bool use_layout(const void *layout)
{
    tl_writer *writer = tl_writer_open("other.tl", NULL);
    tl_writer_add_layout(writer, layout);
    return commit(writer);
}

static bool use_source(const void *source)
{
    return read_through(tl_reader_open_source(source, NULL));
}

static bool use_sink(const void *sink)
{
    return commit(tl_writer_open_sink(sink, NULL));
}

static bool use_header(const void *header)
{
    return use_write_options(&(tl_write_options){.header = header});
}

static bool use_scratch(const void *scratch)
{
    return use_load_options(&(tl_load_options){.scratch = scratch});
}

/* These three go to several calls, which must all agree. */

static bool use_jobs(const void *jobs)
{
    bool good = use_write_options(&(tl_write_options){.jobs = jobs});
    CHECK(use_read_options(&(tl_read_options){.jobs = jobs}) == good);
    return good;
}

static bool use_everywhere(const tl_allocator *allocator, const tl_limits *limits)
{
#define WITH_BOTH(type) (&(type){.allocator = allocator, .limits = limits})
    bool good = use_save_options(WITH_BOTH(tl_save_options));
    CHECK(use_load_options(WITH_BOTH(tl_load_options)) == good);
    CHECK(use_list_options(WITH_BOTH(tl_list_options)) == good);
    CHECK(use_salvage_options(WITH_BOTH(tl_salvage_options)) == good);
    CHECK(use_entries_options(WITH_BOTH(tl_entries_options)) == good);
    return good;
}

static bool use_allocator(const void *allocator)
{
    bool good = use_everywhere(allocator, NULL);
    CHECK(check_and_destroy(tl_registry_create(allocator)) == good);
    return good;
}

static bool use_limits(const void *limits)
{
    return use_everywhere(NULL, limits);
}

/* ---- Programs of every age ---- */

/* Puts `size` bytes, and zeros up to `room`, at the end of the page. */
static void *place(const void *bytes, size_t size, size_t room)
{
    return memcpy(memset(page_end - room, 0, room), bytes, size);
}

static void try_sizes(const char *name, bool (*use)(const void *), const void *bytes, size_t size)
{
    enum {
        FAR_LATER = 2048
    };
    fprintf(stderr, "%s\n", name);
    size_t *struct_size = place(bytes, size, size);
    *struct_size = 0;
    CHECK(use(struct_size));
    *struct_size = size;
    CHECK(use(struct_size));
    *struct_size = sizeof(void *);
    CHECK(!use(struct_size) && error.status == TL_ERR_USAGE && strstr(error.message, name));

    struct_size = place(bytes, size, FAR_LATER);
    *struct_size = FAR_LATER;
    CHECK(use(struct_size));
    page_end[-1] = 1;
    CHECK(!use(struct_size) && error.status == TL_ERR_VERSION && strstr(error.message, name));
}

#define TRY(use, type, ...) try_sizes(#type, use, &(type){__VA_ARGS__}, sizeof(type))

/* A program copies only as much of the library's own structs as its headers know. */
static void hand_back_copies(void)
{
    tl_writer *writer = tl_writer_open("copied.tl", NULL);
    uint32_t layout = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Plain"});
    tl_writer_begin_node(writer, layout, 0, 0, NULL);
    tl_writer_end_node(writer);
    CHECK(commit(writer));

    tl_reader *reader = tl_reader_open("copied.tl", NULL);
    const tl_node *node;
    CHECK(tl_reader_next(reader, &node));
    CHECK(use_header(place(tl_reader_header(reader), sizeof(tl_header), sizeof(tl_header))));
    CHECK(use_layout(place(node->layout, sizeof(tl_layout), sizeof(tl_layout))));
    CHECK(use_class(place(tl_registry_class(classes, 1), sizeof(tl_class), sizeof(tl_class))));
    CHECK(tl_reader_close(reader, &error));
}

int main(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    page_end = pages + page;
    classes = tl_registry_create(NULL);
    tl_registry_add(classes, &plain_class);
    CHECK(commit(tl_writer_open(SAVE, NULL)));
    tl_catalog catalog = {.name = "none"};
    tl_entries *entries = tl_entries_create(&plain_class, NULL);
    tl_entries_fill_catalog(entries, &catalog);

    TRY(use_allocator, tl_allocator, 0);
    TRY(use_limits, tl_limits, 0);
    TRY(use_jobs, tl_jobs, 0);
    TRY(use_scratch, tl_scratch, 0);
    TRY(use_source, tl_source, .path = SAVE);
    TRY(use_sink, tl_sink, .path = "other.tl");
    TRY(use_header, tl_header, 0);
    TRY(use_layout, tl_layout, .class_name = "Plain");
    TRY(use_class, tl_class, .name = "Plain");
    TRY(use_for_entries, tl_class, .name = "Plain", .size = 8);
    try_sizes("tl_catalog", use_catalog, &catalog, sizeof catalog);
    TRY(use_write_options, tl_write_options, 0);
    TRY(use_read_options, tl_read_options, 0);
    TRY(use_save_options, tl_save_options, 0);
    TRY(use_in_autosave, tl_save_options, 0);
    TRY(use_load_options, tl_load_options, 0);
    TRY(use_in_recovery, tl_load_options, 0);
    TRY(use_pending_options, tl_pending_options, 0);
    TRY(use_list_options, tl_list_options, 0);
    TRY(use_salvage_options, tl_salvage_options, 0);
    TRY(use_entries_options, tl_entries_options, 0);
    hand_back_copies();

    tl_entries_destroy(entries);
    tl_registry_destroy(classes);
    return passed();
}
