/* Finding the newest good file among a save and its backups, and deleting them all. */
#include "stream/backups.h"
#include "base/array.h"
#include "treeline/slots.h"

#include <stdlib.h>

typedef struct numbered_file {
    uint32_t number;
    bool recorded;
} numbered_file;

/* The files that are named as a save's backups. They are found by listing the folder, because
 * their numbers may have gaps. */
typedef struct backup_list {
    tl_error error;
    tli_memory memory;
    tli_path save;  /* With links followed, as when it was saved. */
    bool must_know; /* Otherwise a file that cannot be read counts as not recorded. */
    TLI_ARRAY(numbered_file) found;
} backup_list;

static bool note_if_backup(void *user, const char *name)
{
    backup_list *files = user;
    const char *save = files->save.text + tli_path_folder_size(files->save.text);
    size_t base_size = 0;
    uint32_t number = tli_backup_number(name, &base_size);
    if (number == 0 || base_size != strlen(save) || memcmp(name, save, base_size) != 0)
        return true;
    numbered_file file = {.number = number};
    tli_path path;
    tli_code code = tli_backup_path(&path, files->save.text, number);
    if (!code)
        code = tli_backup_is_recorded(path.text, &file.recorded);
    if (code && files->must_know)
        return tli_file_check(&files->error, code, "read", path.text);
    return TLI_PUSH(&files->memory, &files->found, file);
}

static int compare_files(const void *left, const void *right)
{
    const numbered_file *a = left;
    const numbered_file *b = right;
    if (a->recorded != b->recorded)
        return a->recorded ? -1 : 1;
    return TLI_COMPARE(a->number, b->number);
}

/* The recorded ones come first, from the newest. It must be closed even if this fails. */
static bool open_backup_list(backup_list *files, const char *path, const tl_allocator *allocator,
                             bool must_know)
{
    *files = (backup_list){.must_know = must_know};
    tli_memory_init(&files->memory, allocator, UINT64_MAX, &files->error);
    if (!path)
        return tli_fail(&files->error, TL_ERR_USAGE, "the save's path is null");
    tli_path folder;
    tli_code code = tli_path_resolve(&files->save, path);
    if (!code)
        code = tli_path_folder(&folder, files->save.text);
    if (!code)
        code = tli_folder_list(folder.text, note_if_backup, files);
    if (!tli_code_is_missing(code))
        (void)tli_file_check(&files->error, code, "look for backups of", path);
    if (files->found.count > 0)
        qsort(files->found.items, files->found.count, sizeof(numbered_file), compare_files);
    return !tli_failed(&files->error);
}

static bool close_backup_list(backup_list *files, tl_error *error)
{
    TLI_ARRAY_RELEASE(&files->memory, &files->found);
    return tli_error_report(&files->error, error);
}

/* ---- Finding a good save ---- */

/* The file is read through a source of ours, to tell its I/O errors from those of the scratch. */
typedef struct checked_file {
    const char *path;
    tli_file file;
    tl_error error;
} checked_file;

typedef enum file_state {
    GOOD,
    BAD,
    UNDECIDED /* The fault lies with this machine, and not with the file. */
} file_state;

static tl_status read_checked_file(void *user, void *buffer, size_t capacity, size_t *size)
{
    checked_file *file = user;
    tli_code code = tli_file_read(&file->file, buffer, capacity, size);
    return tli_file_check(&file->error, code, "read", file->path) ? TL_OK : TL_ERR_IO;
}

static file_state verify(const char *path, const tl_load_options *options, tl_error *problem)
{
    checked_file file = {.path = path};
    tl_source source = {.struct_size = sizeof source, .read = read_checked_file, .user = &file};
    tli_code code = tli_file_open(&file.file, path);
    if (!code)
        code = tli_file_size(&file.file, &source.size);
    bool good = false;
    if (tli_file_check(&file.error, code, "open", path)) {
        tl_loader *loader = tl_loader_open_source(&source, NULL, NULL, options);
        while (tl_loader_step(loader, TL_NO_DEADLINE) == TL_MORE)
            continue;
        good = tl_loader_close(loader, problem);
    }
    (void)tli_file_close(&file.file);
    if (tli_failed(&file.error)) {
        *problem = file.error;
        return BAD;
    }
    if (good)
        return GOOD;
    tl_status status = problem->status;
    bool is_undecided = status == TL_ERR_MEMORY || status == TL_ERR_IO || status == TL_ERR_LIMIT ||
                        status == TL_ERR_USAGE;
    return is_undecided ? UNDECIDED : BAD;
}

static void set_found(tl_good_save *found, const char *path, uint32_t backup)
{
    size_t size = TLI_MIN(strlen(path), sizeof found->path - 1);
    memcpy(found->path, path, size);
    found->path[size] = '\0';
    found->backup = backup;
}

static bool find_good_backup(backup_list *files, const tl_load_options *options,
                             tl_good_save *found)
{
    for (size_t i = 0; i < files->found.count; i++) {
        tli_path path;
        tl_error problem = {0};
        if (tli_backup_path(&path, files->save.text, files->found.items[i].number))
            continue;
        file_state result = verify(path.text, options, &problem);
        if (result == UNDECIDED)
            return tli_fail_with(&files->error, &problem);
        if (result == GOOD) {
            set_found(found, path.text, files->found.items[i].number);
            return true;
        }
    }
    tli_fail_with(&files->error, &found->problem);
    tli_error_append(&files->error, "; %s",
                     files->found.count ? "no backup is good either" : "there is no backup");
    return false;
}

bool tl_find_good_save(const char *path, const tl_load_options *options, tl_good_save *found,
                       tl_error *error)
{
    *found = (tl_good_save){0};
    tl_load_options settings;
    if (!TLI_COPY_SIZED(tl_load_options, &settings, options, &found->problem))
        return tli_error_report(&found->problem, error);
    settings.verify_only = true;
    /* These belong to the real load, which the same options may be meant for. */
    settings.on_loss = NULL;
    settings.kept = NULL;
    settings.unknown_classes = settings.unknown_fields = TL_UNKNOWN_REFUSE;

    file_state result = path ? verify(path, &settings, &found->problem) : BAD;
    if (result == GOOD)
        set_found(found, path, 0);
    if (result != BAD)
        return tli_error_report(&found->problem, error);

    backup_list files;
    if (open_backup_list(&files, path, settings.allocator, false))
        (void)find_good_backup(&files, &settings, found);
    return close_backup_list(&files, error);
}

/* ---- Deleting ---- */

static bool remove_file(backup_list *files, const char *save, uint32_t backup)
{
    tli_path path;
    tli_code code = tli_backup_path(&path, save, backup);
    if (!code)
        code = tli_path_remove(path.text);
    return tli_code_is_missing(code) || tli_file_check(&files->error, code, "delete", path.text);
}

bool tl_remove_save(const char *path, tl_error *error)
{
    backup_list files;
    bool going = open_backup_list(&files, path, NULL, true);
    for (size_t i = files.found.count; going && i > 0; i--)
        if (files.found.items[i - 1].recorded)
            going = remove_file(&files, files.save.text, files.found.items[i - 1].number);
    tli_code code = going ? tli_backups_remove_record(files.save.text) : 0;
    if (going && (tli_code_is_missing(code) ||
                  tli_file_check(&files.error, code, "delete the record of the backups of", path)))
        (void)remove_file(&files, files.save.text, 0);
    return close_backup_list(&files, error);
}
