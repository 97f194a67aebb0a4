#include "stream/backups.h"

#include "format/record.h"

#include <stdlib.h>

enum {
    SAMPLE_SIZE = 1024
};

/* A number's entry in the record: the big-endian fingerprints of the backup that had the number
 * before the last rotation, and of the one that was to get it. Zero is none. */
typedef struct entry {
    uint8_t before[8];
    uint8_t after[8];
} entry;

typedef TLI_ARRAY(entry) entry_list;

tli_code tli_backup_path(tli_path *backup, const char *save, uint32_t number)
{
    return number ? tli_path_print(backup, "%s.%" PRIu32, save, number)
                  : tli_path_print(backup, "%s", save);
}

uint32_t tli_backup_number(const char *name, size_t *base_size)
{
    const char *dot = strrchr(name, '.');
    if (!dot || dot == name || dot[1] == '0')
        return 0;
    size_t digits = strspn(dot + 1, "0123456789");
    if (digits == 0 || digits > 9 || dot[1 + digits] != '\0')
        return 0;
    *base_size = (size_t)(dot - name);
    return (uint32_t)strtoul(dot + 1, NULL, 10);
}

/* ---- Fingerprints ---- */

static uint64_t digest_of(uint64_t digest, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = tli_digest(digest, ((const uint8_t *)data)[i]);
    return digest;
}

/* Reads until `*size` bytes or the end of the file, and leaves the count there. */
static tli_code read_all_at(tli_file *file, uint64_t offset, void *buffer, size_t *size)
{
    size_t capacity = *size;
    tli_code code = 0;
    *size = 0;
    for (size_t got = 1; !code && got > 0 && *size < capacity; *size += got) {
        got = 0;
        code = tli_file_read_at(file, offset + *size, (uint8_t *)buffer + *size, capacity - *size,
                                &got);
    }
    return code;
}

/* A save ends in a checksum over a digest of all its frames, so its end stands for the whole. It
 * also stays the same when the file is copied elsewhere, or is damaged further up. */
static tli_code take_fingerprint(const char *path, uint64_t *fingerprint)
{
    tli_file file = {0};
    uint64_t file_size = 0;
    uint8_t sample[SAMPLE_SIZE];
    tli_code code = tli_file_open(&file, path);
    if (!code)
        code = tli_file_size(&file, &file_size);
    size_t size = (size_t)TLI_MIN(file_size, sizeof sample);
    if (!code)
        code = read_all_at(&file, file_size - size, sample, &size);
    (void)tli_file_close(&file);
    *fingerprint = code ? 0 : digest_of(TLI_FIRST_DIGEST ^ file_size, sample, size) | 1;
    return code;
}

/* What lies under a number. */
typedef struct occupant {
    bool exists;
    uint64_t fingerprint; /* Zero unless it is the recorded backup. */
} occupant;

static tli_code find_occupant(const char *path, const entry *recorded, occupant *found)
{
    uint64_t before = tli_load_be64(recorded->before);
    uint64_t after = tli_load_be64(recorded->after);
    tli_file_info info = {0};
    tli_code code = tli_path_inspect(path, &info);
    *found = (occupant){.exists = info.kind != TLI_FILE_MISSING};
    if (!code && info.kind == TLI_FILE_REGULAR && (before || after))
        code = take_fingerprint(path, &found->fingerprint);
    if (found->fingerprint != before && found->fingerprint != after)
        found->fingerprint = 0;
    return code;
}

/* ---- The record ---- */

/* The save's name is hashed, because it may be as long as a name can be. */
static tli_code record_path(tli_path *record, const char *save, size_t save_size)
{
    size_t folder = tli_path_folder_size(save);
    return tli_path_print(record, "%.*s" TLI_OWN_PREFIX "%016" PRIx64 ".backups", (int)folder, save,
                          digest_of(TLI_FIRST_DIGEST, save + folder, save_size - folder));
}

static bool read_record(tli_memory *memory, const char *path, entry_list *entries)
{
    tli_file file = {0};
    uint64_t size = 0;
    tli_code code = tli_file_open(&file, path);
    if (!code)
        code = tli_file_size(&file, &size);
    for (uint64_t at = 0; !code && at + sizeof(entry) <= size; at += sizeof(entry)) {
        entry next = {0};
        code = read_all_at(&file, at, &next, &(size_t){sizeof next});
        if (!TLI_PUSH(memory, entries, next))
            break;
    }
    (void)tli_file_close(&file);
    return (tli_code_is_missing(code) || tli_file_check(memory->error, code, "read", path)) &&
           !tli_failed(memory->error);
}

static bool write_record(tl_error *error, const char *path, const entry_list *entries,
                         const char *save)
{
    tli_side_file draft = {0};
    tli_code code = tli_side_create(&draft, save);
    if (!code)
        code = tli_file_write(&draft.file, entries->items, entries->count * sizeof(entry));
    if (!code)
        code = tli_side_seal(&draft);
    if (!code)
        code = tli_side_put(&draft, path);
    tli_side_remove(&draft);
    return tli_file_check(error, code, "write", path);
}

tli_code tli_backup_is_recorded(const char *path, bool *recorded)
{
    size_t save_size = 0;
    uint32_t number = tli_backup_number(path, &save_size);
    tli_path record;
    *recorded = false;
    if (number == 0 || record_path(&record, path, save_size))
        return 0;
    tli_file file = {0};
    entry own = {0};
    occupant found = {0};
    tli_code code = tli_file_open(&file, record.text);
    if (!code)
        code = read_all_at(&file, (uint64_t)(number - 1) * sizeof own, &own, &(size_t){sizeof own});
    (void)tli_file_close(&file);
    if (!code)
        code = find_occupant(path, &own, &found);
    *recorded = found.fingerprint != 0;
    return tli_code_is_missing(code) ? 0 : code;
}

bool tli_backup_disown(tli_memory *memory, const char *path)
{
    size_t save_size = 0;
    uint32_t number = tli_backup_number(path, &save_size);
    tli_path record;
    if (number == 0 || record_path(&record, path, save_size))
        return true;
    entry_list entries = {0};
    if (read_record(memory, record.text, &entries) && number <= entries.count) {
        entries.items[number - 1] = (entry){0};
        (void)write_record(memory->error, record.text, &entries, path);
    }
    TLI_ARRAY_RELEASE(memory, &entries);
    return !tli_failed(memory->error);
}

tli_code tli_backups_remove_record(const char *save)
{
    tli_path record;
    return record_path(&record, save, strlen(save)) ? 0 : tli_path_remove(record.text);
}

/* ---- Rotation ---- */

/* Each backup pushes the next along, until one finds a free number or the count is reached.
 * Stopping at a gap, which a kill can leave, spares the older backups beyond it. */
static bool plan_moves(tli_rotation *rotation, tli_memory *memory, const char *save,
                       entry_list *entries, uint64_t moving, uint32_t count)
{
    for (uint32_t number = 1; moving || number <= entries->count; number++) {
        if (number > entries->count && !TLI_PUSH(memory, entries, (entry){0}))
            return false;
        entry *own = &entries->items[number - 1];
        tli_path path;
        occupant found = {0};
        tli_code code = tli_backup_path(&path, save, number);
        if (!code)
            code = find_occupant(path.text, own, &found);
        if (!tli_file_check(memory->error, code, "read", path.text))
            return false;
        bool takes = moving && (!found.exists || found.fingerprint);
        tli_store_be(own->before, found.fingerprint, 8);
        tli_store_be(own->after, takes ? moving : 0, 8);
        if (!takes)
            continue;
        if (!TLI_PUSH(memory, &rotation->numbers, number))
            return false;
        rotation->drops = found.exists;
        moving = rotation->numbers.count < count ? found.fingerprint : 0;
    }
    return true;
}

static bool fail_backup(tl_error *error, const char *save)
{
    tli_error_prepend(error, "cannot make a backup of %s: ", save);
    return false;
}

bool tli_rotation_prepare(tli_rotation *rotation, tli_memory *memory, const char *save,
                          const char *newest, uint32_t count)
{
    tli_path record;
    uint64_t fingerprint = 0;
    entry_list entries = {0};
    tli_code code = record_path(&record, save, strlen(save));
    if (!code)
        code = take_fingerprint(newest, &fingerprint);
    bool prepared = tli_file_check(memory->error, code, "read", save) &&
                    read_record(memory, record.text, &entries) &&
                    plan_moves(rotation, memory, save, &entries, fingerprint, count) &&
                    write_record(memory->error, record.text, &entries, save);
    TLI_ARRAY_RELEASE(memory, &entries);
    return prepared || fail_backup(memory->error, save);
}

static tli_code move_backup(const char *save, uint32_t from, uint32_t to)
{
    tli_path old_path;
    tli_path new_path;
    tli_code code = tli_backup_path(&old_path, save, from);
    if (!code)
        code = tli_backup_path(&new_path, save, to);
    return code ? code : tli_path_rename(old_path.text, new_path.text);
}

bool tli_rotation_run(const tli_rotation *rotation, tl_error *error, const char *save,
                      tli_side_file *newest)
{
    const uint32_t *numbers = rotation->numbers.items;
    size_t last = rotation->numbers.count - 1;
    size_t vacant = last;
    tli_path path;
    tli_side_file oldest = {0};
    tli_code code = tli_backup_path(&path, save, numbers[last]);
    if (!code && rotation->drops)
        code = tli_side_take(&oldest, path.text);
    while (!code && vacant > 0) {
        code = move_backup(save, numbers[vacant - 1], numbers[vacant]);
        vacant -= !code;
        (void)tli_backup_path(&path, save, numbers[vacant - (code != 0)]);
    }
    if (!code)
        code = tli_side_put(newest, path.text);
    if (!tli_file_check(error, code, "move", path.text)) {
        while (vacant < last && !move_backup(save, numbers[vacant + 1], numbers[vacant]))
            vacant++;
        if (vacant == last && tli_side_exists(&oldest) &&
            !tli_backup_path(&path, save, numbers[last]))
            (void)tli_side_put(&oldest, path.text);
    }
    tli_side_remove(&oldest);
    return !code || fail_backup(error, save);
}
