/* Hashes the agents' world. A reference counts as the id that it leads to. */
#include "engine.h"

#include "driver/digest.h"

static void digest_agent_id(uint64_t *hash, const Agent *agent)
{
    digest(hash, agent ? agent->id : 0);
}

static void digest_place(uint64_t *hash, const Place *place, bool patched)
{
    digest(hash, place->id);
    digest_text(hash, place->name);
    DIGEST(hash, place->position);
    digest(hash, patched ? place->wide_capacity : place->capacity);
}

static void digest_agent(uint64_t *hash, const Agent *agent, bool patched)
{
    digest(hash, agent->id);
    digest_text(hash, agent->name);
    DIGEST(hash, agent->position);
    DIGEST(hash, agent->velocity);
    digest_real(hash, patched ? agent->wide_health : agent->health);
    DIGEST(hash, agent->stamina);
    digest(hash, agent->profession);
    digest(hash, agent->home->id);
    digest_agent_id(hash, agent->leader);
    digest_agent_id(hash, agent->brain ? agent->brain->agent : NULL);
    digest(hash, agent->stack_capacity);
    for (size_t i = 0; i < agent->stack_count; i++) {
        const Stack *stack = &agent->inventory[i];
        digest_text(hash, stack->item->name);
        digest(hash, patched ? stack->wide_count : stack->count);
        DIGEST(hash, stack->wear);
    }
}

static void digest_blackboard(uint64_t *hash, const Blackboard *blackboard)
{
    digest(hash, blackboard->capacity);
    for (size_t i = 0; i < blackboard->count; i++) {
        const Variable *variable = &blackboard->variables[i];
        digest_text(hash, variable->key);
        digest(hash, variable->type);
        if (variable->type == VALUE_FLAG)
            digest(hash, variable->flag);
        else if (variable->type == VALUE_INTEGER)
            DIGEST(hash, variable->integer);
        else if (variable->type == VALUE_NUMBER)
            DIGEST(hash, variable->number);
        else if (variable->type == VALUE_POINT)
            DIGEST(hash, variable->point);
        else if (variable->type == VALUE_AGENT)
            digest_agent_id(hash, variable->agent);
        else if (variable->type == VALUE_TEXT)
            digest_text(hash, variable->text);
    }
}

static void digest_node(uint64_t *hash, Node *node, bool patched)
{
    digest(hash, node->slot);
    digest(hash, node->status);
    digest(hash, patched ? node->wide_ticks : node->ticks);
    switch (node->header.shape) {
    case SHAPE_BRAIN:
        digest_agent_id(hash, ((Brain *)node)->agent);
        digest_text(hash, ((Brain *)node)->behaviour->name);
        digest_blackboard(hash, &((Brain *)node)->blackboard);
        break;
    case SHAPE_COMPOSITE:
        digest(hash, ((Composite *)node)->current);
        digest(hash, ((Composite *)node)->failures);
        break;
    case SHAPE_BRANCH:
        digest(hash, ((Branch *)node)->decided);
        digest(hash, ((Branch *)node)->outcome);
        break;
    case SHAPE_COUNTER:
        DIGEST(hash, ((Counter *)node)->done);
        DIGEST(hash, ((Counter *)node)->limit);
        break;
    case SHAPE_TIMER:
        digest_real(hash, patched ? ((Timer *)node)->wide_elapsed : ((Timer *)node)->elapsed);
        DIGEST(hash, ((Timer *)node)->duration);
        break;
    case SHAPE_SUBTREE:
        digest_text(hash, ((Subtree *)node)->behaviour->name);
        digest_blackboard(hash, &((Subtree *)node)->blackboard);
        break;
    case SHAPE_MOVE:
        DIGEST(hash, ((Move *)node)->destination);
        DIGEST(hash, ((Move *)node)->speed);
        DIGEST(hash, ((Move *)node)->tolerance);
        digest_bytes(hash, ((Move *)node)->path, ((Move *)node)->waypoint_count * sizeof(Point));
        break;
    case SHAPE_ERRAND:
        digest(hash, ((Errand *)node)->place->id);
        DIGEST(hash, ((Errand *)node)->progress);
        break;
    case SHAPE_INTERACT:
        digest_agent_id(hash, ((Interact *)node)->target);
        DIGEST(hash, ((Interact *)node)->range);
        digest(hash, ((Interact *)node)->animation);
        break;
    case SHAPE_ANIMATE:
        digest(hash, ((Animate *)node)->animation);
        digest(hash, ((Animate *)node)->looping);
        DIGEST(hash, ((Animate *)node)->time);
        break;
    case SHAPE_SPEAK:
        digest_text(hash, ((Speak *)node)->line);
        digest(hash, ((Speak *)node)->sound);
        DIGEST(hash, ((Speak *)node)->volume);
        break;
    case SHAPE_USE:
        digest_text(hash, ((Use *)node)->item->name);
        digest(hash, ((Use *)node)->count);
        break;
    default:
        digest_text(hash, ((Check *)node)->key);
        digest(hash, ((Check *)node)->comparison);
        DIGEST(hash, ((Check *)node)->threshold);
    }
}

uint64_t agents_checksum(const World *world)
{
    uint64_t hash = world->node_count;
    for (size_t i = 0; i < world->root_count; i++) {
        uint32_t depth = 0;
        for (Header *at = world->roots[i].pointer; at; at = object_after(at, &depth)) {
            digest(&hash, at->type);
            digest(&hash, depth);
            if (at->shape == SHAPE_PLACE)
                digest_place(&hash, (Place *)at, world->patched);
            else if (at->shape == SHAPE_AGENT)
                digest_agent(&hash, (Agent *)at, world->patched);
            else
                digest_node(&hash, (Node *)at, world->patched);
        }
    }
    return hash;
}
