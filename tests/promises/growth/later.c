/* A program of a later release, compiled against grown headers. It sets the newest member of each
 * struct and no `struct_size`, and tells how the call went. The uses are those of sizes.c. */
#define main try_every_size
#include "../1.0/programs/sizes.c"
#undef main

#include <treeline/register.h>

#define NEWEST .later[2] = UINT64_MAX

static tl_class_list listed_classes;
TL_REGISTER(listed_classes, Listed, .name = "Listed", NEWEST);

static bool use_listed(const void *list)
{
    tl_registry *registry = tl_registry_create(NULL);
    tl_registry_add_list(registry, list);
    return check_and_destroy(registry);
}

static void tell(const char *name, bool (*use)(const void *), const void *given)
{
    printf("sets %s\n", name);
    bool good = use(given);
    CHECK(good || (error.status == TL_ERR_VERSION && strstr(error.message, name)));
    printf("%s\n", good ? "accepted" : "refused");
}

#define SET(use, type, ...) tell(#type, use, &(type){NEWEST, __VA_ARGS__})

/* As TL_REGISTER left it in a plug-in built with 1.0: without a size, and no longer than then. */
static void add_class_of_old_plugin(void)
{
    size_t size = offsetof(tl_class, parent) + sizeof plain_class.parent;
    tl_listed_class listed = {place(&plain_class, size, size), NULL};
    CHECK(use_listed(&(tl_class_list){&listed}));
}

static void hand_back_changed_copies(void)
{
    tl_reader *reader = tl_reader_open(SAVE, NULL);
    tl_header header = *tl_reader_header(reader);
    header.later[2] = UINT64_MAX;
    tell("tl_header", use_header, &header);
    CHECK(tl_reader_close(reader, &error));

    tl_class description = *tl_registry_class(classes, 1);
    description.later[2] = UINT64_MAX;
    tell("tl_class", use_class, &description);
}

int main(int count, char **arguments)
{
    bool is_library_grown = count > 1 && SAME(arguments[1], "grown");
    if (is_library_grown) {
        try_every_size();
        add_class_of_old_plugin();
    }
    classes = tl_registry_create(NULL);
    tl_registry_add(classes, &plain_class);
    CHECK(commit(tl_writer_open(SAVE, NULL)));
    if (is_library_grown)
        hand_back_changed_copies();

    tl_catalog catalog = {NEWEST, .name = "none"};
    tl_entries_fill_catalog(NULL, &catalog);
    tell("tl_catalog", use_catalog, &catalog);
    tell("tl_class", use_listed, &listed_classes);
    SET(use_allocator, tl_allocator, );
    SET(use_limits, tl_limits, );
    SET(use_jobs, tl_jobs, );
    SET(use_scratch, tl_scratch, );
    SET(use_source, tl_source, .path = SAVE);
    SET(use_sink, tl_sink, .path = "other.tl");
    SET(use_header, tl_header, );
    SET(use_layout, tl_layout, .class_name = "Plain");
    SET(use_class, tl_class, .name = "Plain");
    SET(use_for_entries, tl_class, .name = "Plain", .size = 8);
    SET(use_write_options, tl_write_options, );
    SET(use_read_options, tl_read_options, );
    SET(use_save_options, tl_save_options, );
    SET(use_in_autosave, tl_save_options, );
    SET(use_load_options, tl_load_options, );
    SET(use_in_recovery, tl_load_options, );
    SET(use_pending_options, tl_pending_options, );
    SET(use_list_options, tl_list_options, );
    SET(use_salvage_options, tl_salvage_options, );
    SET(use_entries_options, tl_entries_options, );
    tl_registry_destroy(classes);
    return 0;
}
