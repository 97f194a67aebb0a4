#include "shell/spool.h"

#include "shell/console.h"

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

static void require(bool done)
{
    if (done)
        return;
    complain("%s; TMPDIR names another folder", account()->error->message);
    exit(EXIT_TROUBLE);
}

static void store(spool *s, const page *p)
{
    if (!s->file)
        s->file = tli_temporary_open(account());
    require(s->file && tli_temporary_write(s->file, p->number * PAGE_BYTES, p->bytes, PAGE_BYTES));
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
    if (number * PAGE_BYTES < s->size)
        require(tli_temporary_read(s->file, number * PAGE_BYTES, p->bytes, PAGE_BYTES));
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
    spool_read(s, offset, buffer_extend(bytes, size), size);
}

void spool_release(spool *s)
{
    tli_temporary_close(s->file);
    free(s->pages);
    *s = (spool){0};
}
