/* Gets nodes in an order in which their needs exist, from a download that arrives bit by bit. */
#include <treeline/pending.h>

#include <stdio.h>
#include <string.h>

/* A tree that needs entity 4, and then entity 4. */
static bool write_town(tl_buffer *file, tl_error *error)
{
    tl_writer *writer = tl_writer_open_sink(&(tl_sink){.buffer = file}, NULL);
    uint32_t eat = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Eat"});
    uint32_t pay = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Pay"});
    uint32_t inn = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Inn"});
    tl_put_need(tl_put_key(tl_writer_begin_node(writer, eat, 0, 0, NULL), "inn"), 4);
    tl_writer_end_node(writer);
    tl_writer_begin_node(writer, pay, 1, 0, NULL);
    tl_writer_end_node(writer);
    tl_writer_begin_node(writer, inn, 0, 4, NULL);
    tl_writer_end_node(writer);
    return tl_writer_commit(writer, error);
}

typedef struct download {
    const char *data;
    size_t size, arrived, taken;
} download;

static tl_status read_download(void *user, void *buffer, size_t capacity, size_t *size)
{
    download *file = user;
    size_t waiting = file->arrived - file->taken;
    if (waiting == 0 && file->arrived < file->size)
        return TL_AGAIN;
    *size = waiting < capacity ? waiting : capacity; /* Zero means the end. */
    memcpy(buffer, file->data + file->taken, *size);
    file->taken += *size;
    return TL_OK;
}

static void wait_for_more(download *file)
{
    file->arrived = file->size - file->arrived < 16 ? file->size : file->arrived + 16;
}

static tl_object make(tl_pending *pending, const tl_node *node)
{
    static tl_object count;
    printf("object %d: %s", (int)count, node->class_name);
    tl_object other;
    if (tl_pending_parent(pending, &other))
        printf(", child %d of object %d", (int)tl_pending_index(pending), (int)other);
    tl_value inn = tl_node_find(node, "inn");
    if (inn.type == TL_TYPE_NEED && tl_pending_find(pending, tl_value_id(inn), &other))
        printf(", at object %d", (int)other);
    printf("\n");
    return count++;
}

static bool load(download *file, tl_error *error)
{
    tl_source source = {.read = read_download, .user = file};
    tl_reader *reader = tl_reader_open_source(&source, NULL);
    tl_pending *pending = tl_pending_open(reader, NULL);
    do {
        wait_for_more(file);
        const tl_node *node;
        while (tl_pending_next(pending, &node))
            tl_pending_made(pending, make(pending, node));
    } while (tl_pending_status(pending) == TL_AGAIN);
    bool loaded = tl_pending_close(pending, error);
    tl_reader_close(reader, NULL);
    return loaded;
}

int main(void)
{
    tl_error error;
    tl_buffer file = {0};
    bool done = write_town(&file, &error) &&
                load(&(download){.data = file.data, .size = file.size}, &error);
    tl_buffer_release(&file);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    return done ? 0 : 1;
}
