/* The tables after a patch that adds, reorders, renames or widens fields of every class. */
#include "tables.h"

static const tl_field point[] = {TL_FIELD(Point, x), TL_FIELD(Point, y), TL_FIELD(Point, z)};

static const tl_field place[] = {
    TL_ID(Place, id),
    TL_STRUCT(Place, position, point),
    TL_FIELD(Place, name, .name = "title", .was = "name"),
    TL_FIELD(Place, wide_capacity, .name = "capacity"),
};

static const tl_field stack[] = {
    TL_FIELD(Stack, wide_count, .name = "count"),
    TL_CATALOG(Stack, item, "items"),
    TL_FIELD(Stack, wear, .name = "damage", .was = "wear"),
};

static const tl_field agent[] = {
    TL_ID(Agent, id),
    TL_FIELD(Agent, name),
    TL_ENUM(Agent, profession, agents_professions, .name = "trade", .was = "profession"),
    TL_FIELD(Agent, wide_health, .name = "health"),
    TL_FIELD(Agent, stamina),
    TL_STRUCT(Agent, position, point),
    TL_STRUCT(Agent, velocity, point),
    TL_STRUCT_LIST(Agent, inventory, stack_count, stack, TL_CAPACITY_IN(Agent, stack_capacity)),
    TL_NEED(Agent, home, "Place"),
    TL_LINK(Agent, leader, "Agent"),
};

static const tl_field value[] = {
    TL_FIELD(Variable, flag, .when = VALUE_FLAG),
    TL_FIELD(Variable, integer, .when = VALUE_INTEGER),
    TL_FIELD(Variable, number, .when = VALUE_NUMBER, .name = "real", .was = "number"),
    TL_FIELD(Variable, text, .when = VALUE_TEXT),
    TL_STRUCT(Variable, point, point, .when = VALUE_POINT),
    TL_LINK(Variable, agent, "Agent", .when = VALUE_AGENT),
    TL_EMPTY("unset", .when = VALUE_UNSET),
};

static const tl_field variable[] = {
    TL_FIELD(Variable, key, .name = "name", .was = "key"),
    TL_UNION(Variable, type, value, .name = "value"),
};

static const tl_field blackboard[] = {
    TL_STRUCT_LIST(Blackboard, variables, count, variable, TL_CAPACITY_IN(Blackboard, capacity)),
};

static const tl_field node[] = {
    TL_FIELD(Node, wide_ticks, .name = "ticks"),
    TL_ENUM(Node, status, agents_statuses, .name = "state", .was = "status"),
};

static const tl_field brain[] = {
    TL_CATALOG(Brain, behaviour, "behaviours"),
    TL_NEED(Brain, agent, "Agent", .name = "owner", .was = "agent"),
    TL_STRUCT(Brain, blackboard, blackboard),
};

static const tl_field composite[] = {TL_FIELD(Composite, failures), TL_FIELD(Composite, current)};
static const tl_field branch[] = {TL_FIELD(Branch, outcome), TL_FIELD(Branch, decided)};

static const tl_field counter[] = {
    TL_FIELD(Counter, limit),
    TL_FIELD(Counter, done, .name = "count", .was = "done"),
};

static const tl_field timer[] = {
    TL_FIELD(Timer, duration),
    TL_FIELD(Timer, wide_elapsed, .name = "elapsed"),
};

static const tl_field subtree[] = {
    TL_STRUCT(Subtree, blackboard, blackboard, .name = "locals", .was = "blackboard"),
    TL_CATALOG(Subtree, behaviour, "behaviours"),
};

static const tl_field move[] = {
    TL_FIELD(Move, speed),
    TL_STRUCT(Move, destination, point, .name = "goal", .was = "destination"),
    TL_FIELD(Move, tolerance),
    TL_STRUCT_LIST(Move, path, waypoint_count, point),
};

static const tl_field errand[] = {TL_FIELD(Errand, progress), TL_NEED(Errand, place, "Place")};

static const tl_field interact[] = {
    TL_ENUM(Interact, animation, agents_animations),
    TL_LINK(Interact, target, "Agent", .weak = true),
    TL_FIELD(Interact, range, .name = "reach", .was = "range"),
};

static const tl_field animate[] = {
    TL_ENUM(Animate, animation, agents_animations, .name = "clip", .was = "animation"),
    TL_FIELD(Animate, time),
    TL_FIELD(Animate, looping),
};

static const tl_field speak[] = {
    TL_ENUM(Speak, sound, agents_sounds),
    TL_FIELD(Speak, volume),
    TL_FIELD(Speak, line, .name = "subtitle", .was = "line"),
};

static const tl_field use[] = {TL_FIELD(Use, count), TL_CATALOG(Use, item, "items")};

static const tl_field check[] = {
    TL_FIELD(Check, key, .name = "variable", .was = "key"),
    TL_FIELD(Check, threshold),
    TL_ENUM(Check, comparison, agents_comparisons),
};

const AgentsTables agents_patched_tables = {.node = TABLE(node),
                                            .shapes = {[SHAPE_PLACE] = TABLE(place),
                                                       [SHAPE_AGENT] = TABLE(agent),
                                                       [SHAPE_BRAIN] = TABLE(brain),
                                                       [SHAPE_COMPOSITE] = TABLE(composite),
                                                       [SHAPE_BRANCH] = TABLE(branch),
                                                       [SHAPE_COUNTER] = TABLE(counter),
                                                       [SHAPE_TIMER] = TABLE(timer),
                                                       [SHAPE_SUBTREE] = TABLE(subtree),
                                                       [SHAPE_MOVE] = TABLE(move),
                                                       [SHAPE_ERRAND] = TABLE(errand),
                                                       [SHAPE_INTERACT] = TABLE(interact),
                                                       [SHAPE_ANIMATE] = TABLE(animate),
                                                       [SHAPE_SPEAK] = TABLE(speak),
                                                       [SHAPE_USE] = TABLE(use),
                                                       [SHAPE_CHECK] = TABLE(check)}};
