// A small world with every form of C++ value, for the sweep and the fuzzer.
#ifndef CPP_REALM_HPP
#define CPP_REALM_HPP

#include <treeline.hpp>

#include <list>
#include <map>
#include <set>

enum class Season : uint8_t {
    spring,
    autumn
};
TREELINE_ENUM(Season, spring, autumn)

struct Crop {
    std::string name;
    std::optional<int16_t> yield;
    Season sown = Season::spring;
    char code[4] = "";
};
TREELINE_MEMBERS(Crop, name, yield, sown, code)

struct Almanac {
    std::list<Crop> crops;
    std::unordered_map<std::string, std::variant<std::monostate, uint64_t, float, Crop>> notes;
    std::set<int32_t> years;
    std::vector<std::pair<bool, double>> rains;
    std::tuple<char, std::array<uint16_t, 2>, std::bitset<10>> signs;
    std::optional<std::optional<std::chrono::seconds>> dusk;
};
TREELINE_MEMBERS(Almanac, crops, notes, years, rains, signs, dusk)

struct Manor {
    Manor() { alive++; }
    Manor(const Manor &) = delete;
    Manor &operator=(const Manor &) = delete;
    virtual ~Manor() { alive--; }

    static inline int alive = 0;
    std::vector<Crop> fields;
    std::shared_ptr<Manor> ally;
    std::weak_ptr<Manor> rival;
    std::vector<std::unique_ptr<Manor>> farms;
};
TREELINE_MEMBERS(Manor, fields, ally, rival, farms)

struct Castle : Manor {
    void visit(treeline::Visitor &v)
    {
        static const tl_enum_value none[] = {{"none", 0, nullptr}};
        // A table of names keeps a value from being read directly.
        is_direct ? v.field("almanac", almanac) : v.field("almanac", almanac, none);
        v.field("tithes", tithes);
        v.children("towers", towers);
    }

    static inline bool is_direct = true;
    Almanac almanac;
    std::map<std::string, Manor *> tithes;
    std::vector<std::unique_ptr<Manor>> towers;
};

inline void describe_realm(treeline::Registry &classes)
{
    classes.add(treeline::Class<Manor>(), treeline::Class<Castle, Manor>());
}

// Allies own each other, so a realm has to part them.
struct Realm {
    Realm() = default;
    Realm(const Realm &) = delete;
    Realm &operator=(const Realm &) = delete;

    ~Realm()
    {
        std::vector<std::shared_ptr<Manor>> parted;
        for (const auto &each : manors)
            part(*each, parted);
    }

    static void part(Manor &manor, std::vector<std::shared_ptr<Manor>> &parted)
    {
        if (manor.ally)
            part(*parted.emplace_back(std::move(manor.ally)), parted);
        for (const auto &farm : manor.farms)
            if (farm)
                part(*farm, parted);
        if (auto *castle = dynamic_cast<Castle *>(&manor))
            for (const auto &tower : castle->towers)
                part(*tower, parted);
    }

    void settle()
    {
        const Crop rye{"a name too long for a short string", -3, Season::autumn, "rye"};
        auto castle = std::make_shared<Castle>();
        manors = {castle, std::make_shared<Manor>()};
        castle->almanac = {
            {rye, {}},          {{"a", rye}, {"b", 1.5F}, {"c", {}}, {"d", UINT64_MAX}},
            {-1, 300},          {{true, 0.25}},
            {'x', {1, 2}, 513}, std::chrono::seconds(9)};
        castle->fields = {rye};
        castle->rival = manors[1];
        castle->ally = std::make_shared<Manor>();
        castle->ally->ally = std::make_shared<Manor>();
        castle->ally->ally->ally = castle->ally;
        castle->farms.push_back(std::make_unique<Manor>());
        castle->towers.push_back(std::make_unique<Manor>());
        castle->tithes = {{"farm", castle->farms[0].get()}, {"rival", manors[1].get()}};
    }

    bool save(const treeline::Registry &classes, tl_buffer &file, tl_error &error) const
    {
        tl_sink sink{};
        sink.buffer = &file;
        return treeline::save(sink, classes, &error, manors);
    }

    bool load(const treeline::Registry &classes, const tl_buffer &file, tl_error &error)
    {
        tl_source source{};
        source.data = file.data;
        source.size = file.size;
        return treeline::load(source, classes, &error, manors);
    }

    std::vector<std::shared_ptr<Manor>> manors;
};

#endif
