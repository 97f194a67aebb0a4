/* Positional binary: no names, no tags, no way to change a class. Enums and assets are numbers. */
#include "engine.h"

#include "driver/positional.h"

static char *put_agent_id(char *at, const Agent *agent)
{
    return PUT_AS(at, uint32_t, agent ? agent->id : 0);
}

static char *put_place(char *at, const Place *place)
{
    PUT(at, place->id);
    PUT(at, place->position);
    PUT(at, place->capacity);
    return put_string(at, place->name);
}

static char *put_agent(char *at, const Agent *agent)
{
    PUT(at, agent->id);
    PUT(at, agent->position);
    PUT(at, agent->velocity);
    PUT(at, agent->health);
    PUT(at, agent->profession);
    PUT(at, agent->home->id);
    at = put_agent_id(at, agent->leader);
    at = put_string(at, agent->name);
    PUT_AS(at, uint16_t, agent->stack_count);
    for (size_t i = 0; i < agent->stack_count; i++) {
        PUT_AS(at, uint8_t, agent->inventory[i].item - agents_items);
        PUT(at, agent->inventory[i].count);
        PUT(at, agent->inventory[i].wear);
    }
    return at;
}

static char *put_blackboard(char *at, const Blackboard *blackboard)
{
    PUT_AS(at, uint16_t, blackboard->count);
    for (size_t i = 0; i < blackboard->count; i++) {
        const Variable *variable = &blackboard->variables[i];
        at = put_chars(at, variable->key, sizeof variable->key);
        PUT(at, variable->type);
        if (variable->type == VALUE_FLAG)
            PUT(at, variable->flag);
        else if (variable->type == VALUE_INTEGER || variable->type == VALUE_NUMBER)
            PUT(at, variable->integer);
        else if (variable->type == VALUE_POINT)
            PUT(at, variable->point);
        else if (variable->type == VALUE_AGENT)
            at = put_agent_id(at, variable->agent);
        else if (variable->type == VALUE_TEXT)
            at = put_string(at, variable->text);
    }
    return at;
}

static char *put_node(char *at, Node *node, uint32_t depth)
{
    PUT_AS(at, uint16_t, depth * SLOT_COUNT + node->slot);
    PUT(at, node->status);
    PUT(at, node->ticks);
    switch (node->header.shape) {
    case SHAPE_BRAIN:
        at = put_agent_id(at, ((Brain *)node)->agent);
        PUT_AS(at, uint8_t, ((Brain *)node)->behaviour - agents_behaviours);
        return put_blackboard(at, &((Brain *)node)->blackboard);
    case SHAPE_COMPOSITE:
        return PUT(at, ((Composite *)node)->current);
    case SHAPE_BRANCH:
        PUT(at, ((Branch *)node)->decided);
        return PUT(at, ((Branch *)node)->outcome);
    case SHAPE_COUNTER:
        PUT(at, ((Counter *)node)->done);
        return PUT(at, ((Counter *)node)->limit);
    case SHAPE_TIMER:
        PUT(at, ((Timer *)node)->elapsed);
        return PUT(at, ((Timer *)node)->duration);
    case SHAPE_SUBTREE:
        PUT_AS(at, uint8_t, ((Subtree *)node)->behaviour - agents_behaviours);
        return put_blackboard(at, &((Subtree *)node)->blackboard);
    case SHAPE_MOVE:
        PUT(at, ((Move *)node)->destination);
        PUT(at, ((Move *)node)->speed);
        PUT(at, ((Move *)node)->waypoint_count);
        return put_items(at, ((Move *)node)->path, ((Move *)node)->waypoint_count, sizeof(Point));
    case SHAPE_ERRAND:
        PUT(at, ((Errand *)node)->place->id);
        return PUT(at, ((Errand *)node)->progress);
    case SHAPE_INTERACT:
        at = put_agent_id(at, ((Interact *)node)->target);
        PUT(at, ((Interact *)node)->range);
        return PUT(at, ((Interact *)node)->animation);
    case SHAPE_ANIMATE:
        PUT(at, ((Animate *)node)->animation);
        PUT(at, ((Animate *)node)->looping);
        return PUT(at, ((Animate *)node)->time);
    case SHAPE_SPEAK:
        PUT(at, ((Speak *)node)->sound);
        PUT(at, ((Speak *)node)->volume);
        return put_string(at, ((Speak *)node)->line);
    case SHAPE_USE:
        PUT_AS(at, uint8_t, ((Use *)node)->item - agents_items);
        return PUT(at, ((Use *)node)->count);
    default:
        PUT(at, ((Check *)node)->comparison);
        PUT(at, ((Check *)node)->threshold);
        return put_chars(at, ((Check *)node)->key, sizeof((Check *)node)->key);
    }
}

void agents_save_by_hand(const World *world, frame_writer *frames)
{
    char *batch = allocated(malloc(BATCH_ROOM));
    char *at = batch;
    for (size_t i = 0; i < world->root_count; i++) {
        for (size_t line = 0; line < 4 && i + 2 < world->root_count; line++)
            __builtin_prefetch((const char *)world->roots[i + 2].pointer + 64 * line);
        uint32_t depth = 0;
        for (Header *object = world->roots[i].pointer; object;
             object = object_after(object, &depth)) {
            at = make_room(frames, batch, at);
            PUT(at, object->type);
            if (is_node(object))
                at = put_node(at, (Node *)object, depth);
            else if (object->shape == SHAPE_AGENT)
                at = put_agent(at, (Agent *)object);
            else
                at = put_place(at, (Place *)object);
        }
    }
    frame_writer_add(frames, batch, (size_t)(at - batch));
    free(batch);
}
