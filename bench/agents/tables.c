#include "tables.h"

static const tl_field point[] = {TL_FIELD(Point, x), TL_FIELD(Point, y), TL_FIELD(Point, z)};

static const tl_field place[] = {
    TL_ID(Place, id),
    TL_FIELD(Place, name),
    TL_STRUCT(Place, position, point),
    TL_FIELD(Place, capacity),
};

static const tl_field stack[] = {
    TL_CATALOG(Stack, item, "items"),
    TL_FIELD(Stack, count),
    TL_FIELD(Stack, wear),
};

static const tl_field agent[] = {
    TL_ID(Agent, id),
    TL_FIELD(Agent, name),
    TL_STRUCT(Agent, position, point),
    TL_STRUCT(Agent, velocity, point),
    TL_FIELD(Agent, health),
    TL_ENUM(Agent, profession, agents_professions),
    TL_NEED(Agent, home, "Place"),
    TL_LINK(Agent, leader, "Agent"),
    TL_STRUCT_LIST(Agent, inventory, stack_count, stack, TL_CAPACITY_IN(Agent, stack_capacity)),
};

static const tl_field value[] = {
    TL_EMPTY("unset", .when = VALUE_UNSET),
    TL_FIELD(Variable, flag, .when = VALUE_FLAG),
    TL_FIELD(Variable, integer, .when = VALUE_INTEGER),
    TL_FIELD(Variable, number, .when = VALUE_NUMBER),
    TL_STRUCT(Variable, point, point, .when = VALUE_POINT),
    TL_LINK(Variable, agent, "Agent", .when = VALUE_AGENT),
    TL_FIELD(Variable, text, .when = VALUE_TEXT),
};

static const tl_field variable[] = {
    TL_FIELD(Variable, key),
    TL_UNION(Variable, type, value, .name = "value"),
};

static const tl_field blackboard[] = {
    TL_STRUCT_LIST(Blackboard, variables, count, variable, TL_CAPACITY_IN(Blackboard, capacity)),
};

static const tl_field node[] = {TL_ENUM(Node, status, agents_statuses), TL_FIELD(Node, ticks)};

static const tl_field brain[] = {
    TL_NEED(Brain, agent, "Agent"),
    TL_CATALOG(Brain, behaviour, "behaviours"),
    TL_STRUCT(Brain, blackboard, blackboard),
};

static const tl_field composite[] = {TL_FIELD(Composite, current)};
static const tl_field branch[] = {TL_FIELD(Branch, decided), TL_FIELD(Branch, outcome)};
static const tl_field counter[] = {TL_FIELD(Counter, done), TL_FIELD(Counter, limit)};
static const tl_field timer[] = {TL_FIELD(Timer, elapsed), TL_FIELD(Timer, duration)};

static const tl_field subtree[] = {
    TL_CATALOG(Subtree, behaviour, "behaviours"),
    TL_STRUCT(Subtree, blackboard, blackboard),
};

static const tl_field move[] = {
    TL_STRUCT(Move, destination, point),
    TL_FIELD(Move, speed),
    TL_STRUCT_LIST(Move, path, waypoint_count, point),
};

static const tl_field errand[] = {TL_NEED(Errand, place, "Place"), TL_FIELD(Errand, progress)};

static const tl_field interact[] = {
    TL_LINK(Interact, target, "Agent", .weak = true),
    TL_FIELD(Interact, range),
    TL_ENUM(Interact, animation, agents_animations),
};

static const tl_field animate[] = {
    TL_ENUM(Animate, animation, agents_animations),
    TL_FIELD(Animate, looping),
    TL_FIELD(Animate, time),
};

static const tl_field speak[] = {
    TL_FIELD(Speak, line),
    TL_ENUM(Speak, sound, agents_sounds),
    TL_FIELD(Speak, volume),
};

static const tl_field use[] = {TL_CATALOG(Use, item, "items"), TL_FIELD(Use, count)};

static const tl_field check[] = {
    TL_FIELD(Check, key),
    TL_ENUM(Check, comparison, agents_comparisons),
    TL_FIELD(Check, threshold),
};

const AgentsTables agents_tables = {.node = TABLE(node),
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
