/* Large files of trees that LZ4 cannot shrink: for the hold budget, and through a pipe. */
#define _POSIX_C_SOURCE 200809L
#include "random.h"
#include "scaling.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PAYLOAD_SIZE = 128,
    NODES_PER_TREE = 32,
    TREE_SIZE = PAYLOAD_SIZE * NODES_PER_TREE
};

typedef struct Crate {
    uint64_t payload[PAYLOAD_SIZE / sizeof(uint64_t)];
} Crate;

static size_t count_trees(const char *megabytes)
{
    return (size_t)((uint64_t)parse_count(megabytes) * 1000000 / TREE_SIZE);
}

static uint32_t add_crate_layout(tl_writer *writer)
{
    static const tl_layout_field fields[] = {{"payload", TL_TYPE_BYTES}, {"owner", TL_TYPE_NEED}};
    const tl_layout layout = {.class_name = "Crate", .fields = fields, .field_count = 2};
    return tl_writer_add_layout(writer, &layout);
}

/* Its root needs `owner`, unless that is zero. */
static void write_tree(tl_writer *writer, uint32_t layout, uint64_t owner, uint64_t *random)
{
    for (uint32_t node = 0; node < NODES_PER_TREE; node++) {
        Crate crate;
        for (size_t i = 0; i < TL_COUNT(crate.payload); i++)
            crate.payload[i] = random_next(random);
        tl_out *out = tl_writer_begin_node(writer, layout, node == 0 ? 0 : 2 - node % 2, 0, NULL);
        tl_put_bytes(out, crate.payload, sizeof crate.payload);
        tl_put_need(out, node == 0 ? owner : 0);
        tl_writer_end_node(writer);
    }
}

static void commit_writer(tl_writer *writer)
{
    tl_error error;
    if (!tl_writer_commit(writer, &error))
        die(error.message);
}

/* ---- Trees that each need an entity ---- */

static void write_owners(tl_writer *writer, size_t count)
{
    uint32_t layout = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Owner"});
    for (size_t i = 1; i <= count; i++) {
        tl_writer_begin_node(writer, layout, 0, scramble(i), NULL);
        tl_writer_end_node(writer);
    }
}

void write_cargo(char **arguments)
{
    size_t count = count_trees(arguments[1]);
    bool trees_first = parse_order(arguments[2]) == TOWN_TREES_FIRST;
    tl_writer *writer = tl_writer_open(arguments[0], NULL);
    uint32_t layout = add_crate_layout(writer);
    if (!trees_first)
        write_owners(writer, count);
    uint64_t random = 1;
    /* Owners are picked at random, so the spill is read back out of order. */
    for (size_t i = 0; i < count; i++)
        write_tree(writer, layout, scramble(1 + random_below(&random, (uint32_t)count)), &random);
    if (trees_first)
        write_owners(writer, count);
    commit_writer(writer);
    print_figure("trees", (double)count);
    end_line();
}

/* A child's peak memory is never below that of the process which started it, so a script cannot
 * take this measurement itself. */
void measure_tool(char **arguments)
{
    double start = wall_ms();
    pid_t child = fork();
    if (child == 0) {
        if (freopen("/dev/null", "w", stdout))
            execl(arguments[0], "treeline", "verify", arguments[1], "--hold-budget", arguments[2],
                  (char *)NULL);
        die("cannot run the treeline command");
    }
    int status = 0;
    struct rusage usage;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0 ||
        getrusage(RUSAGE_CHILDREN, &usage) != 0)
        die("the treeline command failed");
    print_figure("ms", wall_ms() - start);
    print_figure("mib", (double)usage.ru_maxrss / 1024);
    end_line();
}

/* ---- The pipe ---- */

static void write_pipe(FILE *pipe, size_t count)
{
    tl_writer *writer =
        tl_writer_open_sink(&(tl_sink){.write = tl_stdio_write, .user = pipe}, NULL);
    uint32_t layout = add_crate_layout(writer);
    uint64_t random = 1;
    for (size_t i = 0; i < count; i++) {
        write_tree(writer, layout, 0, &random);
        if (i == count / 10)
            print_figure("writer_early_mib", peak_resident_mib());
    }
    commit_writer(writer);
    print_figure("writer_mib", peak_resident_mib());
    end_line();
}

typedef struct Tally {
    uint64_t nodes, expected;
    Crate crate;
} Tally;

static void count_node(Tally *tally)
{
    if (++tally->nodes == tally->expected / 10)
        print_figure("early_mib", peak_resident_mib());
}

static tl_object create_crate(tl_call *call, void *user)
{
    (void)call;
    Tally *tally = user;
    count_node(tally);
    return tl_object_of(&tally->crate);
}

static void load_pipe(const tl_source *source, Tally *tally)
{
    static const tl_field fields[] = {TL_BYTES(Crate, payload)};
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(
        classes, &(tl_class){TL_CLASS(Crate, fields), .retired = "owner", .create = create_crate});
    load_all(tl_loader_open_source(source, classes, tally, NULL));
    tl_registry_destroy(classes);
}

static void read_pipe(const tl_source *source, Tally *tally)
{
    tl_reader *reader = tl_reader_open_source(source, NULL);
    for (const tl_node *node = NULL; tl_reader_next(reader, &node);)
        count_node(tally);
    tl_error error;
    if (!tl_reader_close(reader, &error))
        die(error.message);
}

void measure_pipe(char **arguments)
{
    size_t count = count_trees(arguments[0]);
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        die("cannot start the writer");
    close(ends[child == 0 ? 0 : 1]);
    FILE *file = child == 0 ? fdopen(ends[1], "wb") : fdopen(ends[0], "rb");
    if (!file)
        die("cannot open the pipe");
    if (child == 0) {
        write_pipe(file, count);
        exit(fclose(file) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }

    Tally tally = {.expected = (uint64_t)count * NODES_PER_TREE};
    const tl_source source = {.read = tl_stdio_read, .user = file};
    double start = wall_ms();
    (strcmp(arguments[1], "loader") == 0 ? load_pipe : read_pipe)(&source, &tally);
    fclose(file);
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0 || tally.nodes != tally.expected)
        die("not every node came through the pipe");
    print_figure("ms", wall_ms() - start);
    print_figure("nodes", (double)tally.nodes);
    print_figure("mib", peak_resident_mib());
    end_line();
}
