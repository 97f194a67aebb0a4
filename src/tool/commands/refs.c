#include "commands/commands.h"
#include "commands/externals.h"
#include "commands/mentions.h"
#include "shell/files.h"

/* Returns whether the entity is in the file. */
static bool list_references(mentions *list, tl_reader *reader, uint64_t id)
{
    bool is_present = false;
    for (const tl_node *node = NULL; tl_reader_next(reader, &node);) {
        trail_follow(&list->way, node);
        is_present |= node->id == id;
        const tl_reference *references = NULL;
        size_t count = tl_node_references(node, &references);
        for (size_t i = 0; i < count; i++) {
            if (references[i].id == id)
                mention(list, node, &references[i], TL_OK, NULL);
        }
    }
    return is_present;
}

static int run(const arguments *given)
{
    input in;
    if (!given->has[OPTION_TO]) {
        complain("refs needs --to ID, to say which entity");
        return EXIT_TROUBLE;
    }
    if (!input_open(&in, given->paths[0]))
        return EXIT_TROUBLE;
    uint64_t id = given->number[OPTION_TO];
    mentions list = {.json = given->has[OPTION_JSON]};
    tl_reader *reader = tl_reader_open_source(&in.source, NULL);
    buffer_add_string(output(), list.json ? "[\n" : "");
    bool is_known = list_references(&list, reader, id) || is_external(reader, id);
    buffer_add_string(output(), list.json ? "]\n" : "");
    tl_error error = {0};
    bool is_whole = tl_reader_close(reader, &error);
    if (is_whole && !is_known && list.count == 0)
        tli_fail(&error, TL_ERR_MISSING, "there is no entity %" PRIu64 ", nor a reference to it",
                 id);
    else if (is_whole && !is_known)
        complain("%s: entity %" PRIu64 " itself is missing", in.name, id);
    else if (is_whole && list.count == 0)
        complain("%s: nothing refers to entity %" PRIu64, in.name, id);
    mentions_release(&list);
    return input_close(&in, &error);
}

const command refs_command = {
    .name = "refs",
    .usage = "FILE --to ID [OPTIONS]",
    .path_count = 1,
    .summary = "list what refers to an entity",
    .description = "Lists every link and need that leads to an entity, even a missing one:\n"
                   "  Person 812 > Eat[2].restaurant (node 5): need 4\n"
                   "'treeline tree --node 5' then shows that node in its tree.\n",
    .options = {{OPTION_TO, "the entity's id"}, JSON_OPTION},
    .examples = "  treeline refs town.tl --to 4\n",
    .run = run,
};
