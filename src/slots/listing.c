#include "base/arena.h"
#include "base/array.h"
#include "base/utf8.h"
#include "cbor/value.h"
#include "slots/order.h"
#include "stream/backups.h"

#include <stdlib.h>

/* A listing keeps every header, so no one of them may take much. */
enum {
    LARGEST_HEADER = 4 << 20,
    LARGEST_HEADERS_IN_MEMORY = 16
};

struct tl_listing {
    tl_error error;
    tli_memory memory;
    tl_limits limits;
    TLI_ARRAY(tli_listed_file) files;
    tli_arena arena; /* All that `files` point to. */
    tli_bytes thumbnail;
    /* Misreading one save's fields is told at the close, and does not empty the menu. */
    tl_error value_error;
    tli_scope value_scope;
};

/* What is needed only while the folder is read. */
typedef struct folder_scan {
    tl_listing *listing;
    const char *folder;
    tl_list_options options;
    tl_limits header_limits;
} folder_scan;

static const tl_header empty_header = {.game = "", .title = "", .map = ""};

static tl_reader *open_reader(tl_listing *listing, const char *path, const tl_limits *limits)
{
    tl_read_options options = {
        .struct_size = sizeof options, .allocator = &listing->memory.allocator, .limits = limits};
    return tl_reader_open(path, &options);
}

/* ---- Copying a header, to outlast its reader ---- */

static void copy_string(tl_listing *listing, const char **text)
{
    (void)tli_arena_adopt(&listing->memory, &listing->arena, text);
}

static void copy_value(tl_listing *listing, tl_value *value)
{
    if (value->private_size > 0)
        value->private_data = tli_arena_copy(&listing->memory, &listing->arena, value->private_data,
                                             value->private_size);
    value->private_scope = &listing->value_scope;
}

/* It is incomplete if the listing has failed. */
static const tl_header *copy_header(tl_listing *listing, const tl_header *from)
{
    tl_header *header = tli_arena_copy(&listing->memory, &listing->arena, from, sizeof *from);
    tl_dependency *dependencies =
        tli_arena_copy(&listing->memory, &listing->arena, from->dependencies,
                       from->dependency_count * sizeof *dependencies);
    if (!header || !dependencies)
        return NULL;
    header->dependencies = dependencies;
    for (size_t i = 0; i < header->dependency_count; i++) {
        copy_string(listing, &dependencies[i].name);
        copy_string(listing, &dependencies[i].version);
    }
    copy_string(listing, &header->game);
    copy_string(listing, &header->title);
    copy_string(listing, &header->map);
    copy_value(listing, &header->fields);
    copy_value(listing, &header->restart);
    return header;
}

static void add_file(folder_scan *scan, tl_save_info info, const tli_file_info *file)
{
    tl_listing *listing = scan->listing;
    info.header = copy_header(listing, info.header);
    copy_string(listing, &info.path);
    copy_string(listing, &info.problem);
    if (tli_failed(&listing->error))
        return;
    info.name = info.path + tli_path_folder_size(info.path);
    tli_listed_file added = {info, file->modified_nanoseconds, scan->options.order,
                             scan->options.reversed};
    (void)TLI_PUSH(&listing->memory, &listing->files, added);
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

/* A game may well call its saves slot.1 and slot.2, so only a recorded backup is hidden. One that
 * the suffix rules out is listed with the backups, recorded or not. */
static bool name_passes(const tl_list_options *options, tl_save_info *info)
{
    const char *suffix = options->suffix ? options->suffix : "";
    bool is_save = has_suffix(info->name, strlen(info->name), suffix);
    size_t base_size = 0;
    uint32_t number = tli_backup_number(info->name, &base_size);
    bool is_backup = number && !is_save;
    if (number && is_save)
        (void)tli_backup_is_recorded(info->path, &is_backup);
    if (!is_backup)
        return is_save;
    info->backup = number;
    return options->backups && has_suffix(info->name, base_size, suffix);
}

static bool header_passes(const tl_list_options *options, const tl_header *header)
{
    bool of_kind = options->kind_count == 0;
    for (size_t i = 0; i < options->kind_count; i++)
        of_kind |= options->kinds[i] == header->kind;
    return of_kind && (!options->game || tli_utf8_mends_to(options->game, header->game)) &&
           header->save_version >= options->min_save_version &&
           (!options->max_save_version || header->save_version <= options->max_save_version);
}

static void read_header(folder_scan *scan, tl_save_info info, const tli_file_info *file)
{
    tl_reader *reader = open_reader(scan->listing, info.path, &scan->header_limits);
    info.size = file->size;
    info.modified = file->modified;
    info.header = tl_reader_header(reader);
    if (info.header && header_passes(&scan->options, info.header))
        add_file(scan, info, file);
    tl_error problem;
    if (tl_reader_close(reader, &problem) || info.header)
        return;
    if (problem.status == TL_ERR_MEMORY) {
        tli_fail_with(&scan->listing->error, &problem);
    } else if (!tli_code_is_missing(problem.system_error)) { /* Unless it has just gone. */
        info.status = problem.status;
        info.problem = problem.message;
        info.header = &empty_header;
        add_file(scan, info, file);
    }
}

static bool list_if_wanted(void *user, const char *name)
{
    folder_scan *scan = user;
    tl_error *error = &scan->listing->error;
    tli_path path;
    if (!tli_file_check(error, tli_path_join(&path, scan->folder, name), "list", scan->folder))
        return false;
    tl_save_info info = {.name = name, .path = path.text, .problem = ""};
    if (tli_is_own_file_name(name) || !name_passes(&scan->options, &info))
        return true;
    /* Opening a pipe would block. If the file cannot even be inspected, the reader says why. */
    tli_file_info file;
    if (tli_path_inspect(path.text, &file) != 0 || file.kind == TLI_FILE_REGULAR)
        read_header(scan, info, &file);
    return !tli_failed(error);
}

/* ---- The public calls ---- */

static void read_folder(folder_scan *scan)
{
    tl_listing *listing = scan->listing;
    scan->header_limits = listing->limits;
    if (!scan->options.limits || !scan->options.limits->node_size)
        scan->header_limits.node_size =
            TLI_MIN(LARGEST_HEADER, listing->limits.memory / LARGEST_HEADERS_IN_MEMORY + 1);
    scan->header_limits.schema_size = 1; /* A frame may be as large as either. */
    tli_code code = tli_folder_list(scan->folder, list_if_wanted, scan);
    if (!tli_code_is_missing(code))
        (void)tli_file_check(&listing->error, code, "list", scan->folder);
    if (tl_listing_count(listing) > 0)
        qsort(listing->files.items, listing->files.count, sizeof(tli_listed_file),
              tli_listed_file_compare);
}

tl_listing *tl_listing_open(const char *folder, const tl_list_options *options)
{
    folder_scan scan = {.folder = folder};
    tl_error refusal = {0};
    TLI_COPY_SIZED(tl_list_options, &scan.options, options, &refusal);
    tl_listing *listing = tli_handle_allocate(scan.options.allocator, sizeof *listing);
    if (!listing)
        return NULL;
    scan.listing = listing;
    listing->value_scope.error = &listing->value_error;
    listing->error = refusal;
    listing->limits = tli_limits(scan.options.limits, &listing->error);
    tli_memory_init(&listing->memory, scan.options.allocator, listing->limits.memory,
                    &listing->error);
    if (!folder || !*folder)
        tli_fail(&listing->error, TL_ERR_USAGE, "the folder to list has no name");
    else if (scan.options.kind_count > 0 && !scan.options.kinds)
        tli_fail(&listing->error, TL_ERR_USAGE, "kind_count is set, but kinds is null");
    else if ((unsigned)scan.options.order > TL_ORDER_PLAY_TIME)
        tli_fail(&listing->error, TL_ERR_USAGE, "%d is not a tl_order", (int)scan.options.order);
    else if (!tli_failed(&listing->error))
        read_folder(&scan);
    return listing;
}

size_t tl_listing_count(const tl_listing *listing)
{
    return listing && !tli_failed(&listing->error) ? listing->files.count : 0;
}

const tl_save_info *tl_listing_at(const tl_listing *listing, size_t index)
{
    return index < tl_listing_count(listing) ? &listing->files.items[index].info : NULL;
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
    tl_reader *reader = open_reader(listing, info->path, &listing->limits);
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
    tli_arena_release(&listing->memory, &listing->arena);
    TLI_ARRAY_RELEASE(&listing->memory, &listing->files);
    TLI_ARRAY_RELEASE(&listing->memory, &listing->thumbnail);
    tli_handle_release(&listing->memory, listing, sizeof *listing);
    return succeeded;
}
