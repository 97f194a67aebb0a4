/* Frees the strings and lists that the agents' objects own. */
#include "engine.h"

#include <stdlib.h>

static void release_blackboard(Blackboard *blackboard)
{
    for (size_t i = 0; i < blackboard->count; i++)
        if (blackboard->variables[i].type == VALUE_TEXT)
            free(blackboard->variables[i].text);
    free(blackboard->variables);
}

static void release_object(Header *object)
{
    switch (object->shape) {
    case SHAPE_PLACE:
        free(((Place *)object)->name);
        break;
    case SHAPE_AGENT:
        free(((Agent *)object)->name);
        free(((Agent *)object)->inventory);
        break;
    case SHAPE_BRAIN:
        release_blackboard(&((Brain *)object)->blackboard);
        break;
    case SHAPE_SUBTREE:
        release_blackboard(&((Subtree *)object)->blackboard);
        break;
    case SHAPE_MOVE:
        free(((Move *)object)->path);
        break;
    case SHAPE_SPEAK:
        free(((Speak *)object)->line);
        break;
    default:
        break;
    }
}

void agents_release_tree(Header *root)
{
    uint32_t depth = 0;
    for (Header *object = root; object; object = object_after(object, &depth))
        release_object(object);
}

void agents_release(World *world)
{
    for (size_t i = 0; i < world->root_count; i++)
        agents_release_tree(world->roots[i].pointer);
}
