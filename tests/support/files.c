#define _XOPEN_SOURCE 700

#include "support/files.h"

#include "support/require.h"

#include <dirent.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>

struct temp_folder {
    char *path;
    char **given;
    size_t given_count;
};

static char *join(const char *folder, const char *name)
{
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = must_allocate(size, 1);
    (void)snprintf(path, size, "%s/%s", folder, name);
    return path;
}

temp_folder *temp_folder_create(void)
{
    const char *parent = getenv("TMPDIR");
    temp_folder *folder = must_allocate(1, sizeof *folder);
    folder->path = join(parent && *parent ? parent : "/tmp", "treeline-test-XXXXXX");
    REQUIRE(mkdtemp(folder->path), "cannot make %s", folder->path);
    return folder;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void temp_folder_destroy(temp_folder *folder)
{
    REQUIRE(nftw(folder->path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0, "cannot delete %s",
            folder->path);
    for (size_t i = 0; i < folder->given_count; i++)
        free(folder->given[i]);
    free(folder->given);
    free(folder->path);
    free(folder);
}

const char *temp_path(temp_folder *folder, const char *name)
{
    if (!name)
        return folder->path;
    folder->given = must_resize(folder->given, folder->given_count + 1, sizeof *folder->given);
    return folder->given[folder->given_count++] = join(folder->path, name);
}

size_t temp_folder_count(const temp_folder *folder)
{
    DIR *listing = opendir(folder->path);
    REQUIRE(listing, "cannot list %s", folder->path);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(listing);
    return count;
}

int temp_folder_setup(void **state)
{
    *state = temp_folder_create();
    return 0;
}

int temp_folder_teardown(void **state)
{
    temp_folder_destroy(*state);
    return 0;
}

bool file_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
}

void *read_file(const char *path, size_t *size)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fstat(fileno(file), &status) == 0, "cannot open %s", path);
    size_t expected = (size_t)status.st_size;
    void *data = must_allocate(expected + 1, 1);
    REQUIRE(fread(data, 1, expected, file) == expected && fclose(file) == 0, "cannot read %s",
            path);
    if (size)
        *size = expected;
    return data;
}

void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    REQUIRE(file && (size == 0 || fwrite(data, size, 1, file) == 1) && fclose(file) == 0,
            "cannot write %s", path);
}
