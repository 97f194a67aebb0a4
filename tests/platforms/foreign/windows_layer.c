/* The Win32 layer, and the atomic file. */
#include "base/platform.h"
#include "base/temporary.h"

#include "stream/atomic_file.h"
#include "support/require.h"

#include <windows.h>

#define FOLDER "sauv\xc3\xa9\xe4\xbf\x9d"
#define WIDE_FOLDER L"sauv\u00e9\u4fdd"
#define SAVE FOLDER "\\town.tl"
#define CHECK(condition) REQUIRE(condition, "expected %s", #condition)

typedef struct saver {
    tl_error error;
    tli_memory memory;
    tli_atomic *atomic;
} saver;

static void begin(saver *self, const char *path, char content)
{
    *self = (saver){0};
    tli_memory_init(&self->memory, NULL, UINT64_MAX, &self->error);
    self->atomic = tli_atomic_open(&self->memory, &(tl_sink){.path = path}, 2);
    REQUIRE(tli_atomic_write(self->atomic, &content, 1), "%s", self->error.message);
}

static bool end(saver *self)
{
    bool saved = tli_atomic_seal(self->atomic) && tli_atomic_commit(self->atomic);
    tli_atomic_close(self->atomic);
    return saved;
}

static void save(const char *path, char content)
{
    saver self;
    begin(&self, path, content);
    REQUIRE(end(&self), "%s", self.error.message);
}

static char content_of(const char *path)
{
    tli_file file;
    char content = 0;
    size_t size;
    CHECK(!tli_file_open(&file, path) && !tli_file_read(&file, &content, 1, &size));
    CHECK(!tli_file_close(&file));
    return content;
}

static bool count_name(void *count, const char *name)
{
    *(int *)count += strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
    return true;
}

static int file_count(void)
{
    int count = 0;
    CHECK(!tli_folder_list(FOLDER, count_name, &count));
    return count;
}

static void saves_and_backups_have_wide_names(void)
{
    CHECK(CreateDirectoryW(WIDE_FOLDER, NULL));
    for (char content = 'a'; content <= 'd'; content++)
        save(SAVE, content);
    CHECK(GetFileAttributesW(WIDE_FOLDER L"\\town.tl.2") != INVALID_FILE_ATTRIBUTES);
    CHECK(content_of(SAVE) == 'd' && content_of(SAVE ".1") == 'c' && content_of(SAVE ".2") == 'b');
    CHECK(file_count() == 4);
}

static void path_may_pass_260_characters(void)
{
    tli_path path;
    CHECK(!tli_path_print(&path, "%0250d", 1));
    save(path.text, 'l');
    CHECK(content_of(path.text) == 'l');
}

static HANDLE hold_as_a_scanner_does(void)
{
    HANDLE file = CreateFileW(WIDE_FOLDER L"\\town.tl", GENERIC_READ, FILE_SHARE_READ, NULL,
                              OPEN_EXISTING, 0, NULL);
    CHECK(file != INVALID_HANDLE_VALUE);
    return file;
}

static void let_go_soon(void *file)
{
    tli_sleep(200);
    CloseHandle(file);
}

static void scanner_is_waited_for_but_not_for_ever(void)
{
    tli_thread scanner;
    CHECK(tli_thread_start(&scanner, let_go_soon, hold_as_a_scanner_does()));
    save(SAVE, 'e');
    tli_thread_join(&scanner);

    HANDLE held = hold_as_a_scanner_does();
    saver self;
    begin(&self, SAVE, 'f');
    CHECK(!end(&self) && self.error.status == TL_ERR_IO && strstr(self.error.message, SAVE));
    CloseHandle(held);
    CHECK(content_of(SAVE) == 'e' && content_of(SAVE ".1") == 'd');
}

static void cleaning_spares_a_live_saver(void)
{
    save(FOLDER "\\.treeline-1-2.tmp", 'x');
    saver slow;
    begin(&slow, SAVE, 'g');
    CHECK(tli_atomic_seal(slow.atomic));
    save(SAVE, 'h');
    CHECK(file_count() == 5 && tli_atomic_commit(slow.atomic));
    tli_atomic_close(slow.atomic);
    CHECK(content_of(SAVE) == 'g' && file_count() == 4);
}

static void a_read_only_save_is_refused_at_once_and_cleanly(void)
{
    const wchar_t *path = WIDE_FOLDER L"\\town.tl";
    int before = file_count();
    saver late;
    begin(&late, SAVE, 'i');
    CHECK(CreateHardLinkW(WIDE_FOLDER L"\\.treeline-3-4.tmp", path, NULL));
    CHECK(SetFileAttributesW(path, FILE_ATTRIBUTE_READONLY));
    CHECK(!end(&late) && strstr(late.error.message, "read-only"));
    save(FOLDER "\\other.tl", 'o');
    CHECK(DeleteFileW(WIDE_FOLDER L"\\other.tl"));
    CHECK(file_count() == before && content_of(SAVE) == 'g');
    CHECK(GetFileAttributesW(path) & FILE_ATTRIBUTE_READONLY);
    CHECK(SetFileAttributesW(path, FILE_ATTRIBUTE_NORMAL));
}

/* Wine's ReplaceFile does not insist on what Windows' does: that nobody has the new file open. */
static bool replace_file(void *user, const char *temporary, const char *path)
{
    (void)user;
    wchar_t from[MAX_PATH];
    wchar_t to[MAX_PATH];
    CHECK(MultiByteToWideChar(CP_UTF8, 0, temporary, -1, from, MAX_PATH));
    CHECK(MultiByteToWideChar(CP_UTF8, 0, path, -1, to, MAX_PATH));
    HANDLE alone =
        CreateFileW(from, GENERIC_READ | GENERIC_WRITE | DELETE, 0, NULL, OPEN_EXISTING, 0, NULL);
    REQUIRE(alone != INVALID_HANDLE_VALUE, "%s is in use: error %lu", temporary, GetLastError());
    CHECK(CloseHandle(alone));
    REQUIRE(ReplaceFileW(to, from, NULL, 0, NULL, NULL), "cannot replace %s: error %lu", path,
            GetLastError());
    return true;
}

/* Wine's ReplaceFile fails on a path without a folder. */
static void a_hook_can_use_replace_file(void)
{
    save("hooked.tl", 'a');
    saver self = {0};
    tli_memory_init(&self.memory, NULL, UINT64_MAX, &self.error);
    self.atomic = tli_atomic_open(&self.memory,
                                  &(tl_sink){.path = ".\\hooked.tl", .commit = replace_file}, 1);
    REQUIRE(tli_atomic_write(self.atomic, "b", 1) && end(&self), "%s", self.error.message);
    CHECK(content_of("hooked.tl") == 'b' && content_of("hooked.tl.1") == 'a');
}

static void save_often(void *content)
{
    for (int i = 0; i < 30; i++)
        save(SAVE, *(char *)content);
}

static void threads_may_share_a_path(void)
{
    tli_thread rival;
    CHECK(tli_thread_start(&rival, save_often, "r"));
    save_often("s");
    tli_thread_join(&rival);
    CHECK(strchr("rs", content_of(SAVE)) && file_count() == 4);
}

static void temporary_file_reaches_past_4_gib(void)
{
    tl_error error = {0};
    tli_memory memory;
    tli_memory_init(&memory, NULL, UINT64_MAX, &error);
    tli_temporary *file = tli_temporary_open(&memory);
    const uint64_t high = (uint64_t)1 << 32;
    char text[5];
    CHECK(file && tli_temporary_write(file, high, "high", 5));
    CHECK(tli_temporary_write(file, 0, "low", 4));
    CHECK(tli_temporary_read(file, high, text, 5) && strcmp(text, "high") == 0);
    CHECK(tli_temporary_shrink(file, 4) && tli_temporary_read(file, 0, text, 4));
    CHECK(!tli_temporary_read(file, 0, text, 5));
    tli_temporary_close(file);
}

int main(void)
{
    saves_and_backups_have_wide_names();
    path_may_pass_260_characters();
    scanner_is_waited_for_but_not_for_ever();
    cleaning_spares_a_live_saver();
    a_read_only_save_is_refused_at_once_and_cleanly();
    a_hook_can_use_replace_file();
    threads_may_share_a_path();
    temporary_file_reaches_past_4_gib();

    return 0;
}
