#include "shell/spool.h"

#include "shell/console.h"
#include "shell/system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    PAGE_COUNT = 2048
};

/* Each page of the spool has one place in the cache. */
typedef struct page {
    uint64_t number;
    bool used;
    bool dirty;
    char bytes[PAGE_BYTES];
} page;

_Noreturn static void give_up(void)
{
    complain("cannot use a temporary file in %s: %s; TMPDIR names another folder",
             temporary_folder(), strerror(errno));
    exit(EXIT_TROUBLE);
}

static void make_file(spool *s)
{
    buffer path = {0};
    buffer_format(&path, "%s/treeline-XXXXXX%c", temporary_folder(), '\0');
    MUST(!path.failed);
    s->descriptor = open_temporary(path.data);
    if (s->descriptor < 0)
        give_up();
    s->has_file = true;
    buffer_release(&path);
}

static bool seek_page(const spool *s, uint64_t number)
{
    return lseek(s->descriptor, (off_t)(number * PAGE_BYTES), SEEK_SET) >= 0;
}

static void store(spool *s, const page *p)
{
    if (!s->has_file)
        make_file(s);
    if (!seek_page(s, p->number))
        give_up();
    for (unsigned done = 0; done < PAGE_BYTES;) {
        ssize_t size = write(s->descriptor, p->bytes + done, PAGE_BYTES - done);
        if (size < 0)
            give_up();
        done += (unsigned)size;
    }
}

static page *page_at(spool *s, uint64_t offset)
{
    if (!s->pages)
        s->pages = calloc(PAGE_COUNT, sizeof *s->pages);
    MUST(s->pages != NULL);
    uint64_t number = offset / PAGE_BYTES;
    page *p = &s->pages[number % PAGE_COUNT];
    if (p->used && p->number == number)
        return p;
    if (p->dirty && p->number * PAGE_BYTES < s->size)
        store(s, p);
    if (number * PAGE_BYTES < s->size &&
        (!seek_page(s, number) || read(s->descriptor, p->bytes, PAGE_BYTES) != PAGE_BYTES))
        give_up();
    p->number = number;
    p->used = true;
    p->dirty = false;
    return p;
}

static size_t within_page(uint64_t offset, size_t size)
{
    size_t left = PAGE_BYTES - (size_t)(offset % PAGE_BYTES);
    return size < left ? size : left;
}

void spool_overwrite(spool *s, uint64_t offset, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        page *p = page_at(s, offset);
        size_t part = within_page(offset, size - done);
        memcpy(p->bytes + offset % PAGE_BYTES, (const char *)data + done, part);
        p->dirty = true;
        done += part;
        offset += part;
        if (offset > s->size)
            s->size = offset;
    }
}

void spool_append(spool *s, const void *data, size_t size)
{
    spool_overwrite(s, s->size, data, size);
}

void spool_append_buffer(spool *s, const buffer *bytes)
{
    MUST(!bytes->failed);
    spool_append(s, bytes->data, bytes->size);
}

void spool_read(spool *s, uint64_t offset, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t part = within_page(offset, size - done);
        memcpy((char *)data + done, page_at(s, offset)->bytes + offset % PAGE_BYTES, part);
        done += part;
        offset += part;
    }
}

void spool_read_buffer(spool *s, uint64_t offset, buffer *bytes, size_t size)
{
    bytes->size = 0;
    char *room = buffer_extend(bytes, size);
    MUST(room != NULL);
    spool_read(s, offset, room, size);
}

void spool_release(spool *s)
{
    if (s->has_file)
        close(s->descriptor);
    free(s->pages);
    *s = (spool){0};
}
