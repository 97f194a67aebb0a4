// Behaviour trees that an engine builds from assets. A save holds only their running state, and a
// load finds each node by its name, even after the asset has been patched.
#include "example.h"

#include <treeline.hpp>

#include <any>
#include <map>
#include <sstream>

// ---- The engine, which knows nothing of saving ----

enum class Status {
    idle,
    running,
    done
};

struct Agent;

struct Node {
    virtual ~Node() = default;
    virtual bool work(Agent &agent) = 0; // True once it is done.
    virtual void start() {}

    bool tick(Agent &agent)
    {
        if (status != Status::running)
            start();
        status = work(agent) ? Status::done : Status::running;
        return status == Status::done;
    }

    void halt()
    {
        if (std::exchange(status, Status::idle) == Status::running)
            for (const auto &child : children)
                child->halt();
    }

    std::string name;
    Status status = Status::idle;
    std::vector<std::unique_ptr<Node>> children;
};

struct Agent {
    explicit Agent(const std::string &its_asset);

    std::string asset;
    std::unique_ptr<Node> tree;
    std::map<std::string, std::any> blackboard;
    std::string deeds;
};

struct Sequence : Node {
    void start() override { current = 0; }
    bool work(Agent &agent) override
    {
        current += current < children.size() && children[current]->tick(agent);
        return current == children.size();
    }

    size_t current = 0;
};

struct Parallel : Node {
    void start() override { finished.clear(); }
    bool work(Agent &agent) override
    {
        for (size_t i = 0; i < children.size(); i++)
            if (!std::count(finished.begin(), finished.end(), i) && children[i]->tick(agent))
                finished.push_back(i);
        return finished.size() == children.size();
    }

    std::vector<size_t> finished;
};

struct Pass : Node {
    bool work(Agent &agent) override { return children[0]->tick(agent); }
};

struct Act : Node {
    void start() override { ticks_left = 2; }
    bool work(Agent &agent) override
    {
        agent.deeds += name + std::to_string(ticks_left) + ' ';
        agent.blackboard["last"] = name;
        return --ticks_left == 0;
    }

    int ticks_left = 0;
};

// An asset reads like "Sequence day ( Act wake ( ) Act eat ( ) )".
static std::map<std::string, std::string> assets;

static std::unique_ptr<Node> build(std::istream &words)
{
    std::string type;
    std::string bracket;
    if (!(words >> type) || type == ")")
        return nullptr;
    std::unique_ptr<Node> node(type == "Sequence"   ? static_cast<Node *>(new Sequence)
                               : type == "Parallel" ? static_cast<Node *>(new Parallel)
                               : type == "Pass"     ? static_cast<Node *>(new Pass)
                                                    : new Act);
    words >> node->name >> bracket;
    while (auto child = build(words))
        node->children.push_back(std::move(child));
    return node;
}

Agent::Agent(const std::string &its_asset) : asset(its_asset)
{
    std::istringstream words(assets[its_asset]);
    tree = build(words);
}

// ---- Each node type's own fields ----

TREELINE_ENUM(Status, idle, running, done)
TREELINE_MEMBERS(Node, status)
TREELINE_MEMBERS(Act, ticks_left)

void treeline_visit(treeline::Visitor &v, Sequence &node)
{
    v.position("current", node.current, node.status == Status::running);
}

void treeline_visit(treeline::Visitor &v, Parallel &node)
{
    v.positions("finished", node.finished);
}

// ---- The glue ----

TREELINE_MEMBERS(Agent, asset, blackboard, deeds)

static void restart_if_lost(Node &node, uint32_t changes)
{
    if (changes & (TL_CHANGE_NEW | TL_CHANGE_LOST_POSITION | TL_CHANGE_FAILED))
        node.halt();
}

static void describe(treeline::Registry &classes)
{
    using treeline::Class;
    classes.add(Class<Agent>().constructor<std::string>("asset").children(&Agent::tree));
    classes.add(Class<Node>().key(&Node::name).children(&Node::children).changed(restart_if_lost));
    classes.add(Class<Sequence, Node>(), Class<Parallel, Node>(), Class<Act, Node>());
    classes.add(treeline::Stateless<Node, Pass>());
    classes.any<int, std::string, Agent *>();
}

// ---- A day, which is patched halfway through ----

int main()
{
    treeline::Registry classes;
    describe(classes);
    assets["cook"] = "Sequence day ( Act wake ( ) Act bake ( ) Act sleep ( ) )";
    Agent cook("cook");
    cook.blackboard = {{"loaves", 3}, {"boss", &cook}};
    for (int tick = 0; tick < 3; tick++)
        cook.tree->tick(cook);
    tl_error error;
    or_exit(treeline::save("cook.tl", classes, &error, cook), &error);

    assets["cook"] = "Sequence day ( Act wake ( ) Act wash ( ) Act bake ( ) Act sell ( ) )";
    std::unique_ptr<Agent> loaded;
    or_exit(treeline::load("cook.tl", classes, &error, loaded), &error);
    while (!loaded->tree->tick(*loaded))
        continue;
    EXPECT(loaded->deeds == "wake2 wake1 bake2 bake1 sell2 sell1 ");
    EXPECT(std::any_cast<Agent *>(loaded->blackboard["boss"]) == loaded.get());
    return 0;
}
