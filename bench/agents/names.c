/* The names of the agents' classes, slots, enum values and assets. */
#include "engine.h"

const Type agents_types[] = {
    {"Place", SHAPE_PLACE, sizeof(Place)},
    {"Agent", SHAPE_AGENT, sizeof(Agent)},
    {"Brain", SHAPE_BRAIN, sizeof(Brain)},
    {"Sequence", SHAPE_COMPOSITE, sizeof(Composite)},
    {"Selector", SHAPE_COMPOSITE, sizeof(Composite)},
    {"ReactiveSequence", SHAPE_COMPOSITE, sizeof(Composite)},
    {"ReactiveSelector", SHAPE_COMPOSITE, sizeof(Composite)},
    {"RandomSelector", SHAPE_COMPOSITE, sizeof(Composite)},
    {"Parallel", SHAPE_COMPOSITE, sizeof(Composite)},
    {"IfThenElse", SHAPE_BRANCH, sizeof(Branch)},
    {"WhileDoElse", SHAPE_BRANCH, sizeof(Branch)},
    {"Interruptible", SHAPE_BRANCH, sizeof(Branch)},
    {"Repeat", SHAPE_COUNTER, sizeof(Counter)},
    {"Retry", SHAPE_COUNTER, sizeof(Counter)},
    {"Limit", SHAPE_COUNTER, sizeof(Counter)},
    {"RunOnce", SHAPE_COUNTER, sizeof(Counter)},
    {"ForEach", SHAPE_COUNTER, sizeof(Counter)},
    {"Timeout", SHAPE_TIMER, sizeof(Timer)},
    {"Delay", SHAPE_TIMER, sizeof(Timer)},
    {"Cooldown", SHAPE_TIMER, sizeof(Timer)},
    {"Throttle", SHAPE_TIMER, sizeof(Timer)},
    {"KeepRunning", SHAPE_TIMER, sizeof(Timer)},
    {"Subtree", SHAPE_SUBTREE, sizeof(Subtree)},
    {"WalkTo", SHAPE_MOVE, sizeof(Move)},
    {"RunTo", SHAPE_MOVE, sizeof(Move)},
    {"SneakTo", SHAPE_MOVE, sizeof(Move)},
    {"Patrol", SHAPE_MOVE, sizeof(Move)},
    {"Wander", SHAPE_MOVE, sizeof(Move)},
    {"Flee", SHAPE_MOVE, sizeof(Move)},
    {"Work", SHAPE_ERRAND, sizeof(Errand)},
    {"Sleep", SHAPE_ERRAND, sizeof(Errand)},
    {"Dine", SHAPE_ERRAND, sizeof(Errand)},
    {"Shop", SHAPE_ERRAND, sizeof(Errand)},
    {"Pray", SHAPE_ERRAND, sizeof(Errand)},
    {"Guard", SHAPE_ERRAND, sizeof(Errand)},
    {"Deliver", SHAPE_ERRAND, sizeof(Errand)},
    {"Follow", SHAPE_INTERACT, sizeof(Interact)},
    {"Attack", SHAPE_INTERACT, sizeof(Interact)},
    {"Greet", SHAPE_INTERACT, sizeof(Interact)},
    {"Heal", SHAPE_INTERACT, sizeof(Interact)},
    {"Trade", SHAPE_INTERACT, sizeof(Interact)},
    {"Watch", SHAPE_INTERACT, sizeof(Interact)},
    {"Escort", SHAPE_INTERACT, sizeof(Interact)},
    {"Idle", SHAPE_ANIMATE, sizeof(Animate)},
    {"Emote", SHAPE_ANIMATE, sizeof(Animate)},
    {"Dodge", SHAPE_ANIMATE, sizeof(Animate)},
    {"Dance", SHAPE_ANIMATE, sizeof(Animate)},
    {"Search", SHAPE_ANIMATE, sizeof(Animate)},
    {"Say", SHAPE_SPEAK, sizeof(Speak)},
    {"Shout", SHAPE_SPEAK, sizeof(Speak)},
    {"Whisper", SHAPE_SPEAK, sizeof(Speak)},
    {"Sing", SHAPE_SPEAK, sizeof(Speak)},
    {"Equip", SHAPE_USE, sizeof(Use)},
    {"Consume", SHAPE_USE, sizeof(Use)},
    {"Drop", SHAPE_USE, sizeof(Use)},
    {"Craft", SHAPE_USE, sizeof(Use)},
    {"PickUp", SHAPE_USE, sizeof(Use)},
    {"IsTrue", SHAPE_CHECK, sizeof(Check)},
    {"HasEnough", SHAPE_CHECK, sizeof(Check)},
    {"IsNear", SHAPE_CHECK, sizeof(Check)},
    {"HasChanged", SHAPE_CHECK, sizeof(Check)},
    {"IsRecent", SHAPE_CHECK, sizeof(Check)},
};

const char *const agents_slots[] = {NULL, "condition", "then", "otherwise"};

const tl_enum_value agents_statuses[] = {
    {"idle", 0, NULL}, {"running", 1, NULL}, {"success", 2, NULL}, {"failure", 3, NULL}};

const tl_enum_value agents_comparisons[] = {
    {"less", 0, NULL}, {"equal", 1, NULL}, {"unequal", 2, NULL}, {"greater", 3, NULL}};

/* clang-format off */
#define MOODS(word, first)                                                                         \
    {word "_calm", (first) + 0, NULL}, {word "_angry", (first) + 1, NULL},                         \
    {word "_tired", (first) + 2, NULL}, {word "_afraid", (first) + 3, NULL},                       \
    {word "_happy", (first) + 4, NULL}, {word "_hurt", (first) + 5, NULL},                         \
    {word "_drunk", (first) + 6, NULL}, {word "_proud", (first) + 7, NULL},                        \
    {word "_sad", (first) + 8, NULL}, {word "_alert", (first) + 9, NULL}
#define RANKS(word, first)                                                                         \
    {word "_novice", (first) + 0, NULL}, {word "_apprentice", (first) + 1, NULL},                  \
    {word "_hand", (first) + 2, NULL}, {word "_journeyman", (first) + 3, NULL},                    \
    {word "_adept", (first) + 4, NULL}, {word "_veteran", (first) + 5, NULL},                      \
    {word "_expert", (first) + 6, NULL}, {word "_master", (first) + 7, NULL},                      \
    {word "_elder", (first) + 8, NULL}, {word "_retired", (first) + 9, NULL}
#define MATERIALS(word)                                                                            \
    {"wooden_" word}, {"stone_" word}, {"bone_" word}, {"copper_" word}, {"bronze_" word},         \
    {"iron_" word}, {"steel_" word}, {"silver_" word}, {"golden_" word}, {"glass_" word}
/* clang-format on */

const tl_enum_value agents_animations[] = {
    MOODS("stand", 0), MOODS("walk", 10),   MOODS("run", 20),   MOODS("sit", 30),
    MOODS("wave", 40), MOODS("strike", 50), MOODS("block", 60), MOODS("kneel", 70),
    MOODS("lift", 80), MOODS("turn", 90)};

const tl_enum_value agents_sounds[] = {MOODS("greet", 0), MOODS("call", 10),  MOODS("laugh", 20),
                                       MOODS("sigh", 30), MOODS("grunt", 40), MOODS("cough", 50),
                                       MOODS("hum", 60),  MOODS("warn", 70),  MOODS("thank", 80),
                                       MOODS("curse", 90)};

const tl_enum_value agents_professions[] = {
    RANKS("farmer", 0),  RANKS("smith", 10), RANKS("guard", 20),  RANKS("baker", 30),
    RANKS("hunter", 40), RANKS("miner", 50), RANKS("priest", 60), RANKS("trader", 70),
    RANKS("healer", 80), RANKS("mason", 90)};

const Asset agents_items[] = {MATERIALS("sword"),  MATERIALS("axe"),    MATERIALS("knife"),
                              MATERIALS("shield"), MATERIALS("helmet"), MATERIALS("ring"),
                              MATERIALS("cup"),    MATERIALS("key"),    MATERIALS("hammer"),
                              MATERIALS("lantern")};

const Asset agents_behaviours[] = {{"daily_routine"}, {"combat"}, {"night_watch"}, {"market_day"},
                                   {"harvest"},       {"travel"}, {"festival"},    {"emergency"},
                                   {"courtship"},     {"hunting"}};
