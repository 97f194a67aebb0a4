#include "base/array.h"
#include "cbor/value.h"
#include "slots/backups.h"
#include "slots/order.h"
#include "stream/atomic_file.h"

#include <stdlib.h>

/* One file. Its dependencies and then its strings and values follow it in the same block. */
typedef struct listed {
    tl_save_info info;
    tl_header header;
    size_t block_size;
    tl_dependency dependencies[];
} listed;

typedef struct entry {
    tli_ranked rank;
    listed *save;
} entry;

struct tl_listing {
    tl_error error;
    tli_memory memory;
    tl_limits limits;
    TLI_ARRAY(entry) entries;
    tli_bytes thumbnail;
    /* Misreading one save's fields is told at the close, and does not empty the menu. */
    tl_error value_error;
    tli_scope value_scope;
};

/* What is needed only while the folder is read. */
typedef struct scan {
    tl_listing *listing;
    const char *folder;
    tl_list_options options;
} scan;

static const tl_header empty_header = {.game = "", .title = "", .map = ""};

static tl_reader *open_reader(tl_listing *listing, const char *path)
{
    tl_read_options options = {.struct_size = sizeof options,
                               .allocator = &listing->memory.allocator,
                               .limits = &listing->limits};
    return tl_reader_open(path, &options);
}

/* ---- Keeping a header after its reader is closed ---- */

static size_t contents_size(const tl_save_info *info)
{
    const tl_header *header = info->header;
    size_t size = strlen(info->path) + strlen(info->problem) + strlen(header->game) +
                  strlen(header->title) + strlen(header->map) + 5 + header->fields.private_size +
                  header->restart.private_size;
    for (size_t i = 0; i < header->dependency_count; i++)
        size += strlen(header->dependencies[i].name) + strlen(header->dependencies[i].version) + 2;
    return size;
}

static void keep_string(const char **text, char **room)
{
    size_t size = strlen(*text) + 1;
    *text = memcpy(*room, *text, size);
    *room += size;
}

static void keep_value(tl_listing *listing, tl_value *value, char **room)
{
    if (value->private_size > 0)
        value->private_data = memcpy(*room, value->private_data, value->private_size);
    value->private_scope = &listing->value_scope;
    *room += value->private_size;
}

static void keep_contents(tl_listing *listing, listed *save)
{
    char *room = (char *)(save->dependencies + save->header.dependency_count);
    keep_string(&save->info.path, &room);
    save->info.name = save->info.path + tli_path_folder_size(save->info.path);
    keep_string(&save->info.problem, &room);
    keep_string(&save->header.game, &room);
    keep_string(&save->header.title, &room);
    keep_string(&save->header.map, &room);
    for (size_t i = 0; i < save->header.dependency_count; i++) {
        save->dependencies[i] = save->header.dependencies[i];
        keep_string(&save->dependencies[i].name, &room);
        keep_string(&save->dependencies[i].version, &room);
    }
    save->header.dependencies = save->dependencies;
    keep_value(listing, &save->header.fields, &room);
    keep_value(listing, &save->header.restart, &room);
}

static void add_entry(scan *search, const tl_save_info *info, const tli_file_info *file)
{
    tl_listing *listing = search->listing;
    size_t size = sizeof(listed) + info->header->dependency_count * sizeof(tl_dependency) +
                  contents_size(info);
    listed *save = tli_allocate(&listing->memory, size);
    if (!save)
        return;
    *save = (listed){.info = *info, .header = *info->header, .block_size = size};
    save->info.header = &save->header;
    keep_contents(listing, save);
    entry added = {
        {&save->info, file->modified_nanoseconds, search->options.order, search->options.reversed},
        save};
    if (!TLI_PUSH(&listing->memory, &listing->entries, added))
        tli_release(&listing->memory, save, size);
}

/* ---- Choosing files ---- */

static bool has_suffix(const char *name, size_t size, const char *suffix)
{
    size_t suffix_size = strlen(suffix);
    if (suffix_size > size)
        return false;
    for (size_t i = 0; i < suffix_size; i++)
        if (tli_fold_case(name[size - suffix_size + i]) != tli_fold_case(suffix[i]))
            return false;
    return true;
}

static bool base_exists(const char *path, size_t base_size)
{
    tli_path base;
    tli_file_info info;
    return !tli_path_print(&base, "%.*s", (int)base_size, path) &&
           !tli_path_inspect(base.text, &info) && info.kind == TLI_FILE_REGULAR;
}

/* A game may well call its saves slot.1 and slot.2, so a number alone makes no backup. */
static bool name_passes(const tl_list_options *options, tl_save_info *info)
{
    const char *suffix = options->suffix ? options->suffix : "";
    size_t base_size = 0;
    uint32_t number = tli_backup_number(info->path, &base_size);
    if (number && has_suffix(info->path, base_size, suffix) &&
        (*suffix || base_exists(info->path, base_size))) {
        info->backup = number;
        return options->backups;
    }
    return has_suffix(info->name, strlen(info->name), suffix);
}

static bool header_passes(const tl_list_options *options, const tl_header *header)
{
    bool of_kind = options->kind_count == 0;
    for (size_t i = 0; i < options->kind_count; i++)
        of_kind |= options->kinds[i] == header->kind;
    return of_kind && (!options->game || strcmp(options->game, header->game) == 0) &&
           header->save_version >= options->min_save_version &&
           (!options->max_save_version || header->save_version <= options->max_save_version);
}

static void add_unreadable(scan *search, tl_save_info info, const tli_file_info *file,
                           const tl_error *problem)
{
    if (problem->status == TL_ERR_MEMORY) {
        tli_fail_with(&search->listing->error, problem);
    } else if (!tli_code_is_missing(problem->system_error)) { /* Unless it has just gone. */
        info.status = problem->status;
        info.problem = problem->message;
        info.header = &empty_header;
        add_entry(search, &info, file);
    }
}

static void peek(scan *search, tl_save_info info, const tli_file_info *file)
{
    tl_reader *reader = open_reader(search->listing, info.path);
    info.size = file->size;
    info.modified = file->modified;
    info.header = tl_reader_header(reader);
    if (info.header && header_passes(&search->options, info.header))
        add_entry(search, &info, file);
    tl_error problem;
    if (!tl_reader_close(reader, &problem) && !info.header)
        add_unreadable(search, info, file, &problem);
}

static bool consider(void *user, const char *name)
{
    scan *search = user;
    tl_error *error = &search->listing->error;
    tli_path path;
    if (!tli_file_check(error, tli_path_join(&path, search->folder, name), "list", search->folder))
        return false;
    tl_save_info info = {.name = name, .path = path.text, .problem = ""};
    if (tli_atomic_owns(name) || !name_passes(&search->options, &info))
        return true;
    /* Opening a pipe would block. If the file cannot even be inspected, the reader says why. */
    tli_file_info file;
    if (tli_path_inspect(path.text, &file) != 0 || file.kind == TLI_FILE_REGULAR)
        peek(search, info, &file);
    return !tli_failed(error);
}

/* ---- The public calls ---- */

static void read_folder(scan *search)
{
    tl_listing *listing = search->listing;
    tli_code code = tli_folder_list(search->folder, consider, search);
    if (!tli_code_is_missing(code))
        (void)tli_file_check(&listing->error, code, "list", search->folder);
    if (tl_listing_count(listing) > 0)
        qsort(listing->entries.items, listing->entries.count, sizeof(entry), tli_ranked_compare);
}

tl_listing *tl_listing_open(const char *folder, const tl_list_options *options)
{
    scan search = {.folder = folder};
    tl_error refusal = {0};
    TLI_COPY_SIZED(tl_list_options, &search.options, options, &refusal);
    tl_listing *listing = tli_handle_allocate(search.options.allocator, sizeof *listing);
    if (!listing)
        return NULL;
    search.listing = listing;
    listing->value_scope.error = &listing->value_error;
    listing->error = refusal;
    listing->limits = tli_limits(search.options.limits, &listing->error);
    tli_memory_init(&listing->memory, search.options.allocator, listing->limits.memory,
                    &listing->error);
    if (!folder || !*folder)
        tli_fail(&listing->error, TL_ERR_USAGE, "the folder to list has no name");
    else if (search.options.kind_count > 0 && !search.options.kinds)
        tli_fail(&listing->error, TL_ERR_USAGE, "kind_count is set, but kinds is null");
    else if ((unsigned)search.options.order > TL_ORDER_PLAY_TIME)
        tli_fail(&listing->error, TL_ERR_USAGE, "%d is not a tl_order", (int)search.options.order);
    else if (!tli_failed(&listing->error))
        read_folder(&search);
    return listing;
}

size_t tl_listing_count(const tl_listing *listing)
{
    return listing && !tli_failed(&listing->error) ? listing->entries.count : 0;
}

const tl_save_info *tl_listing_at(const tl_listing *listing, size_t index)
{
    return index < tl_listing_count(listing) ? listing->entries.items[index].rank.info : NULL;
}

tl_bytes tl_listing_thumbnail(tl_listing *listing, size_t index)
{
    const tl_save_info *info = tl_listing_at(listing, index);
    if (!info || info->header->thumbnail.size == 0)
        return (tl_bytes){0};
    /* A menu that is being drawn should not go blank for want of one picture. */
    tl_error ignored = {0};
    listing->memory.error = &ignored;
    listing->thumbnail.count = 0;
    tl_reader *reader = open_reader(listing, info->path);
    tl_bytes png = tl_reader_thumbnail(reader);
    (void)tli_bytes_append(&listing->memory, &listing->thumbnail, png.data, png.size);
    (void)tl_reader_close(reader, NULL);
    listing->memory.error = &listing->error;
    size_t size = listing->thumbnail.count;
    return (tl_bytes){size ? listing->thumbnail.items : NULL, size};
}

bool tl_listing_close(tl_listing *listing, tl_error *error)
{
    if (!listing)
        return tli_error_report(NULL, error);
    tli_fail_with(&listing->error, &listing->value_error);
    bool succeeded = tli_error_report(&listing->error, error);
    for (size_t i = 0; i < listing->entries.count; i++)
        tli_release(&listing->memory, listing->entries.items[i].save,
                    listing->entries.items[i].save->block_size);
    TLI_ARRAY_RELEASE(&listing->memory, &listing->entries);
    TLI_ARRAY_RELEASE(&listing->memory, &listing->thumbnail);
    tli_handle_release(&listing->memory, listing, sizeof *listing);
    return succeeded;
}
