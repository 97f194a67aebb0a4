#include "stream/side_file.h"

#include "base/platform.h"

enum {
    NAME_ATTEMPTS = 16,
    COPY_BUFFER_SIZE = 1 << 16
};

bool tli_is_own_file_name(const char *name)
{
    return strncmp(name, TLI_OWN_PREFIX, sizeof TLI_OWN_PREFIX - 1) == 0;
}

static void forget(tli_side_file *side)
{
    side->path.text[0] = '\0';
}

/* No name comes twice, so a cleaner that is late cannot hit a later file. The save's own name is
 * left out, because it may be as long as a name can be. */
static tli_code pick_name(tli_side_file *side, const char *save)
{
    return tli_path_print(&side->path, "%.*s" TLI_OWN_PREFIX "%" PRIx32 "-%" PRIx64 ".tmp",
                          (int)tli_path_folder_size(save), save, tli_process_id(), tli_now());
}

static bool is_picked_name(const char *name)
{
    if (!tli_is_own_file_name(name))
        return false;
    const char *digits = name + sizeof TLI_OWN_PREFIX - 1;
    return strcmp(digits + strspn(digits, "0123456789abcdef-"), ".tmp") == 0;
}

static tli_code make(tli_side_file *side, const char *save, bool as_link)
{
    tli_code code = 0;
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        code = pick_name(side, save);
        if (!code && as_link)
            code = tli_path_link(save, side->path.text);
        else if (!code)
            code = tli_file_create(&side->file, &side->claim, side->path.text, save);
        if (!tli_code_is_taken(code))
            break;
        tli_sleep(1);
    }
    if (code)
        forget(side);
    return code;
}

tli_code tli_side_create(tli_side_file *side, const char *save)
{
    return make(side, save, false);
}

tli_code tli_side_link(tli_side_file *side, const char *save)
{
    return make(side, save, true);
}

static tli_code copy_bytes(tli_file *from, tli_side_file *to, void *buffer)
{
    for (;;) {
        size_t size = 0;
        tli_code code = tli_file_read(from, buffer, COPY_BUFFER_SIZE, &size);
        if (!code)
            code = tli_file_write(&to->file, buffer, size);
        if (code || size == 0)
            return code ? code : tli_side_seal(to);
    }
}

bool tli_side_copy(tli_side_file *side, const char *save, tli_memory *memory, const char *action)
{
    void *buffer = tli_allocate(memory, COPY_BUFFER_SIZE);
    if (!buffer)
        return false;
    tli_file old = {0};
    tli_code code = tli_file_open(&old, save);
    if (!code)
        code = tli_side_create(side, save);
    if (!code)
        code = copy_bytes(&old, side, buffer);
    (void)tli_file_close(&old);
    tli_release(memory, buffer, COPY_BUFFER_SIZE);
    return tli_file_check(memory->error, code, action, save);
}

/* An empty file holds the name first, since a rename would replace whatever has it. */
tli_code tli_side_take(tli_side_file *side, const char *path)
{
    tli_code code = tli_side_create(side, path);
    (void)tli_file_close(&side->file);
    (void)tli_file_close(&side->claim);
    if (!code)
        code = tli_path_rename(path, side->path.text);
    if (code)
        tli_side_remove(side);
    return code;
}

tli_code tli_side_seal(tli_side_file *side)
{
    tli_code code = tli_file_sync(&side->file);
    return code ? code : tli_file_close(&side->file);
}

tli_code tli_side_put(tli_side_file *side, const char *path)
{
    tli_code code = tli_path_rename(side->path.text, path);
    if (!code)
        forget(side);
    return code;
}

void tli_side_remove(tli_side_file *side)
{
    (void)tli_file_close(&side->file);
    (void)tli_file_close(&side->claim);
    if (tli_side_exists(side))
        (void)tli_path_remove(side->path.text);
    forget(side);
}

static bool remove_if_leftover(void *user, const char *name)
{
    const char *const *folder = user;
    tli_path path;
    if (is_picked_name(name) && !tli_path_join(&path, *folder, name))
        tli_path_remove_unclaimed(path.text);
    return true;
}

void tli_side_remove_leftovers(const char *folder)
{
    tli_file lock;
    if (tli_folder_lock(&lock, folder) != TLI_LOCK_BUSY)
        (void)tli_folder_list(folder, remove_if_leftover, (void *)&folder);
    tli_folder_unlock(&lock);
}
