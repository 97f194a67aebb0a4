#include "base/file.h"

#include <stdio.h>
#include <wchar.h>
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum {
    WIDE_CAPACITY = sizeof(tli_path),
    MAX_TRANSFER = 1 << 24, /* Network drives refuse much more. */
    RETRIES = 11,           /* After 1, 2, 4 ... 1,024 ms: about two seconds in all. */
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE
};

static tli_code code_of(bool succeeded)
{
    return succeeded ? 0 : (tli_code)GetLastError();
}

/* Virus scanners and indexers hold a fresh file for a moment. Waits, and says whether to retry. */
static bool wait_for_scanner(tli_code code, int *attempt)
{
    bool held = code == ERROR_SHARING_VIOLATION || code == ERROR_LOCK_VIOLATION ||
                code == ERROR_ACCESS_DENIED;
    if (!held || *attempt == RETRIES)
        return false;
    Sleep(1U << (*attempt)++);
    return true;
}

static tli_code narrow(char *text, size_t capacity, const wchar_t *wide)
{
    return code_of(WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)capacity, NULL, NULL) > 0);
}

void tli_code_describe(tli_code code, char *text, size_t capacity)
{
    wchar_t wide[256];
    DWORD size = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                    FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                NULL, (DWORD)code, 0, wide, TL_COUNT(wide), NULL);
    while (size > 0 && wcschr(L". \r\n", wide[size - 1]))
        wide[--size] = L'\0';
    if (size == 0 || narrow(text, capacity, wide))
        (void)snprintf(text, capacity, "Windows error %" PRId32, code);
}

bool tli_code_is_missing(tli_code code)
{
    return code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND;
}

bool tli_code_is_taken(tli_code code)
{
    return code == ERROR_FILE_EXISTS || code == ERROR_ALREADY_EXISTS;
}

/* ---- Wide paths ---- */

typedef struct wide_path {
    wchar_t text[WIDE_CAPACITY + 8];
} wide_path;

static bool starts_with(const wchar_t *text, const wchar_t *prefix)
{
    return wcsncmp(text, prefix, wcslen(prefix)) == 0;
}

/* Makes the path absolute and puts \\?\ before it, which lifts the limit of 260 characters. */
static tli_code widen(wide_path *wide, const char *path)
{
    wchar_t full[WIDE_CAPACITY];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide->text, WIDE_CAPACITY))
        return code_of(false);
    DWORD size = GetFullPathNameW(wide->text, WIDE_CAPACITY, full, NULL);
    if (size == 0 || size >= WIDE_CAPACITY)
        return size ? tli_code_too_long : code_of(false);
    const wchar_t *prefix = L"\\\\?\\";
    const wchar_t *rest = full;
    if (starts_with(full, L"\\\\?\\") || starts_with(full, L"\\\\.\\")) {
        prefix = L"";
    } else if (starts_with(full, L"\\\\")) {
        prefix = L"\\\\?\\UNC";
        rest++;
    }
    wmemcpy(wide->text, prefix, wcslen(prefix));
    wmemcpy(wide->text + wcslen(prefix), rest, wcslen(rest) + 1);
    return 0;
}

static tli_code widen_in(wide_path *wide, const char *folder, const char *name)
{
    tli_path path;
    tli_code code = tli_path_join(&path, folder, name);
    return code ? code : widen(wide, path.text);
}

/* ---- Open files ---- */

static HANDLE handle_of(const tli_file *file)
{
    return (HANDLE)file->handle;
}

static tli_code adopt(tli_file *file, HANDLE handle)
{
    *file = (tli_file){.handle = (intptr_t)handle, .open = handle != INVALID_HANDLE_VALUE};
    return code_of(file->open);
}

static tli_code open_existing(tli_file *file, const char *path, DWORD access)
{
    wide_path wide;
    tli_code code = widen(&wide, path);
    if (code)
        return code;
    int attempt = 0;
    do
        code = adopt(file, CreateFileW(wide.text, access, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL));
    while (code != ERROR_ACCESS_DENIED && wait_for_scanner(code, &attempt));
    return code;
}

/* Opens a file that nobody else has open, and that is deleted when closed. */
static tli_code open_doomed(tli_file *file, const wchar_t *path, DWORD disposition)
{
    return adopt(file,
                 CreateFileW(path, GENERIC_READ | GENERIC_WRITE | DELETE, 0, NULL, disposition,
                             FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL));
}

tli_code tli_file_open(tli_file *file, const char *path)
{
    return open_existing(file, path, GENERIC_READ);
}

tli_code tli_file_open_special(tli_file *file, const char *path)
{
    return open_existing(file, path, GENERIC_WRITE);
}

static tli_code create_like(tli_file *file, const wchar_t *path, const wchar_t *model)
{
    DWORD descriptor[2048];
    DWORD needed;
    SECURITY_ATTRIBUTES security = {sizeof security, NULL, FALSE};
    if (GetFileSecurityW(model, DACL_SECURITY_INFORMATION, descriptor, sizeof descriptor, &needed))
        security.lpSecurityDescriptor = descriptor;
    DWORD attributes = GetFileAttributesW(model);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        attributes = 0;
    attributes &= FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_NOT_CONTENT_INDEXED;
    return adopt(
        file, CreateFileW(path, GENERIC_WRITE, SHARE_ALL, &security, CREATE_NEW, attributes, NULL));
}

/* The claim is a second handle: it lets the file be read and renamed, but not opened alone. */
tli_code tli_file_create(tli_file *file, tli_file *claim, const char *path, const char *model)
{
    wide_path wide;
    wide_path wide_model;
    tli_code code = widen(&wide, path);
    if (!code)
        code = widen(&wide_model, model);
    if (!code)
        code = create_like(file, wide.text, wide_model.text);
    if (code)
        return code;
    code = tli_file_open(claim, path);
    if (code) {
        (void)tli_file_close(file);
        (void)DeleteFileW(wide.text);
    }
    return code;
}

tli_code tli_file_create_unnamed(tli_file *file, tli_path *folder)
{
    wchar_t wide_folder[MAX_PATH + 1];
    wchar_t path[MAX_PATH];
    tli_code code = code_of(GetTempPathW(TL_COUNT(wide_folder), wide_folder) > 0);
    if (!code)
        code = narrow(folder->text, sizeof folder->text, wide_folder);
    if (!code)
        code = code_of(GetTempFileNameW(wide_folder, L"tl", 0, path) != 0);
    if (code)
        return code;
    int attempt = 0;
    do
        code = open_doomed(file, path, CREATE_ALWAYS);
    while (wait_for_scanner(code, &attempt));
    if (code)
        (void)DeleteFileW(path);
    return code;
}

tli_code tli_file_size(tli_file *file, uint64_t *size)
{
    LARGE_INTEGER value = {.QuadPart = 0};
    if (GetFileType(handle_of(file)) == FILE_TYPE_DISK && !GetFileSizeEx(handle_of(file), &value))
        return code_of(false);
    *size = (uint64_t)value.QuadPart;
    return 0;
}

static OVERLAPPED position(uint64_t offset)
{
    OVERLAPPED at = {0};
    at.Offset = (DWORD)offset;
    at.OffsetHigh = (DWORD)(offset >> 32);
    return at;
}

static tli_code read_some(tli_file *file, OVERLAPPED *at, void *buffer, size_t capacity,
                          size_t *size)
{
    DWORD moved = 0;
    tli_code code = code_of(
        ReadFile(handle_of(file), buffer, (DWORD)TLI_MIN(capacity, MAX_TRANSFER), &moved, at));
    *size = moved;
    return code == ERROR_HANDLE_EOF || code == ERROR_BROKEN_PIPE ? 0 : code;
}

/* A null offset stands for the file's own position. */
static tli_code write_all(tli_file *file, const uint64_t *offset, const uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        OVERLAPPED at = position(offset ? *offset + done : 0);
        DWORD moved = 0;
        if (!WriteFile(handle_of(file), data + done, (DWORD)TLI_MIN(size - done, MAX_TRANSFER),
                       &moved, offset ? &at : NULL))
            return code_of(false);
        if (moved == 0)
            return ERROR_DISK_FULL;
        done += moved;
    }
    return 0;
}

tli_code tli_file_read(tli_file *file, void *buffer, size_t capacity, size_t *size)
{
    return read_some(file, NULL, buffer, capacity, size);
}

tli_code tli_file_read_at(tli_file *file, uint64_t offset, void *buffer, size_t capacity,
                          size_t *size)
{
    OVERLAPPED at = position(offset);
    return read_some(file, &at, buffer, capacity, size);
}

tli_code tli_file_write(tli_file *file, const void *data, size_t size)
{
    return write_all(file, NULL, data, size);
}

tli_code tli_file_write_at(tli_file *file, uint64_t offset, const void *data, size_t size)
{
    return write_all(file, &offset, data, size);
}

tli_code tli_file_write_special(tli_file *file, const void *data, size_t size)
{
    return tli_file_write(file, data, size);
}

bool tli_stream_write(void *stream, const void *data, size_t size)
{
    return fwrite(data, 1, size, stream) == size && fflush(stream) == 0;
}

tli_code tli_file_truncate(tli_file *file, uint64_t size)
{
    LARGE_INTEGER end = {.QuadPart = (LONGLONG)size};
    return code_of(SetFilePointerEx(handle_of(file), end, NULL, FILE_BEGIN) &&
                   SetEndOfFile(handle_of(file)));
}

tli_code tli_file_sync(tli_file *file)
{
    tli_code code = code_of(FlushFileBuffers(handle_of(file)));
    bool is_unsupported = code == ERROR_INVALID_FUNCTION || code == ERROR_NOT_SUPPORTED ||
                          code == ERROR_CALL_NOT_IMPLEMENTED;
    return is_unsupported ? 0 : code;
}

/* Windows has no documented way to. */
void tli_file_drop_cache(tli_file *file)
{
    (void)file;
}

tli_code tli_file_close(tli_file *file)
{
    if (!file->open)
        return 0;
    file->open = false;
    return code_of(CloseHandle(handle_of(file)));
}

/* ---- Paths ---- */

/* Opens what `path` leads to without touching its content. */
static tli_code open_attributes(tli_file *file, const wchar_t *path)
{
    return adopt(file, CreateFileW(path, FILE_READ_ATTRIBUTES, SHARE_ALL, NULL, OPEN_EXISTING,
                                   FILE_FLAG_BACKUP_SEMANTICS, NULL));
}

tli_code tli_path_resolve(tli_path *target, const char *path)
{
    wide_path wide;
    tli_code code = widen(&wide, path);
    if (code)
        return code;
    DWORD attributes = GetFileAttributesW(wide.text);
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return tli_path_print(target, "%s", path);
    tli_file file;
    code = open_attributes(&file, wide.text);
    if (code)
        return code;
    DWORD size = GetFinalPathNameByHandleW(handle_of(&file), wide.text, WIDE_CAPACITY, 0);
    code = size >= WIDE_CAPACITY ? tli_code_too_long : code_of(size > 0);
    (void)tli_file_close(&file);
    return code ? code : narrow(target->text, sizeof target->text, wide.text);
}

static void describe(tli_file_info *info, const BY_HANDLE_FILE_INFORMATION *status)
{
    const uint64_t ticks_a_second = 10000000;
    const int64_t seconds_before_1970 = 11644473600;
    uint64_t ticks = (uint64_t)status->ftLastWriteTime.dwHighDateTime << 32 |
                     status->ftLastWriteTime.dwLowDateTime;
    bool folder = status->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    info->kind = folder ? TLI_FILE_FOLDER : TLI_FILE_REGULAR;
    info->is_protected = !folder && status->dwFileAttributes & FILE_ATTRIBUTE_READONLY;
    info->size = (uint64_t)status->nFileSizeHigh << 32 | status->nFileSizeLow;
    info->modified = (int64_t)(ticks / ticks_a_second) - seconds_before_1970;
    info->modified_nanoseconds = (uint32_t)(ticks % ticks_a_second * 100);
}

tli_code tli_path_inspect(const char *path, tli_file_info *info)
{
    *info = (tli_file_info){.kind = TLI_FILE_MISSING};
    wide_path wide;
    tli_code code = widen(&wide, path);
    if (code)
        return code;
    /* Opening a pipe to look at it would use up its connection. \\.\C:\ is a plain path. */
    if (starts_with(wide.text, L"\\\\.\\") && !wcschr(wide.text, L':')) {
        info->kind = TLI_FILE_SPECIAL;
        return 0;
    }
    tli_file file;
    code = open_attributes(&file, wide.text);
    if (code)
        return tli_code_is_missing(code) ? 0 : code;
    BY_HANDLE_FILE_INFORMATION status;
    code = code_of(GetFileInformationByHandle(handle_of(&file), &status));
    (void)tli_file_close(&file);
    if (!code)
        describe(info, &status);
    return code;
}

static tli_code widen_both(wide_path wide[2], const char *from, const char *to)
{
    tli_code code = widen(&wide[0], from);
    return code ? code : widen(&wide[1], to);
}

/* No wait would help with that. */
static bool is_read_only(const wchar_t *path)
{
    DWORD attributes = GetFileAttributesW(path);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_READONLY;
}

tli_code tli_path_rename(const char *from, const char *to)
{
    wide_path wide[2];
    tli_code code = widen_both(wide, from, to);
    if (code)
        return code;
    int attempt = 0;
    do
        code = code_of(MoveFileExW(wide[0].text, wide[1].text,
                                   MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH));
    while (code && !is_read_only(wide[1].text) && wait_for_scanner(code, &attempt));
    return code;
}

tli_code tli_path_link(const char *from, const char *to)
{
    wide_path wide[2];
    tli_code code = widen_both(wide, from, to);
    return code ? code : code_of(CreateHardLinkW(wide[1].text, wide[0].text, NULL));
}

tli_code tli_path_remove(const char *path)
{
    wide_path wide;
    tli_code code = widen(&wide, path);
    if (code)
        return code;
    int attempt = 0;
    do
        code = code_of(DeleteFileW(wide.text));
    while (code && !is_read_only(wide.text) && wait_for_scanner(code, &attempt));
    return code;
}

/* It may be a second name of a read-only save, which has to stay so. */
void tli_path_remove_unclaimed(const char *path)
{
    wide_path wide;
    tli_file file;
    FILE_BASIC_INFO before;
    if (widen(&wide, path) ||
        adopt(&file, CreateFileW(wide.text, GENERIC_READ | FILE_WRITE_ATTRIBUTES | DELETE, 0, NULL,
                                 OPEN_EXISTING, 0, NULL)))
        return;
    HANDLE handle = handle_of(&file);
    bool is_lifted =
        is_read_only(wide.text) &&
        GetFileInformationByHandleEx(handle, FileBasicInfo, &before, sizeof before) &&
        SetFileInformationByHandle(handle, FileBasicInfo,
                                   &(FILE_BASIC_INFO){.FileAttributes = FILE_ATTRIBUTE_NORMAL},
                                   sizeof before);
    (void)SetFileInformationByHandle(handle, FileDispositionInfo, &(FILE_DISPOSITION_INFO){TRUE},
                                     sizeof(FILE_DISPOSITION_INFO));
    if (is_lifted)
        (void)SetFileInformationByHandle(handle, FileBasicInfo, &before, sizeof before);
    (void)tli_file_close(&file);
}

/* ---- Folders ---- */

tli_code tli_folder_list(const char *folder, bool (*visit)(void *user, const char *name),
                         void *user)
{
    wide_path pattern;
    tli_code code = widen_in(&pattern, folder, "*");
    if (code)
        return code;
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileExW(pattern.text, FindExInfoBasic, &entry, FindExSearchNameMatch,
                                     NULL, FIND_FIRST_EX_LARGE_FETCH);
    code = code_of(search != INVALID_HANDLE_VALUE);
    if (code)
        return code == ERROR_FILE_NOT_FOUND ? 0 : code;
    while (!code) {
        char name[MAX_PATH * 3];
        code = narrow(name, sizeof name, entry.cFileName);
        if (code || !visit(user, name))
            break;
        code = code_of(FindNextFileW(search, &entry));
    }
    (void)FindClose(search);
    return code == ERROR_NO_MORE_FILES ? 0 : code;
}

/* Windows has no such call; the rename is written through instead. */
tli_code tli_folder_sync(const char *folder)
{
    (void)folder;
    return 0;
}

tli_lock_result tli_folder_lock(tli_file *lock, const char *folder)
{
    *lock = (tli_file){0};
    wide_path wide;
    tli_code code = widen_in(&wide, folder, ".treeline-lock");
    if (!code)
        code = open_doomed(lock, wide.text, OPEN_ALWAYS);
    /* Access is also denied while the last holder's file is on its way out. */
    if (code == ERROR_ACCESS_DENIED) {
        Sleep(1);
        code = open_doomed(lock, wide.text, OPEN_ALWAYS);
    }
    if (!code)
        return TLI_LOCK_TAKEN;
    return code == ERROR_SHARING_VIOLATION ? TLI_LOCK_BUSY : TLI_LOCK_UNAVAILABLE;
}

void tli_folder_unlock(tli_file *lock)
{
    (void)tli_file_close(lock);
}
