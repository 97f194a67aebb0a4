// FlatBuffers, with one builder for all batches and the verifier run on each.
#include "schemas.hpp"

#include <town_generated.h>

namespace
{
class Encoder
{
public:
    template <class T>
    void add(T &object, uint8_t depth)
    {
        Slots slots;
        own_fields(slots, object);
        const Activity &activity = as_activity(object);
        steps.emplace_back(slots.references[0], slots.references[1], slots.amount, slots.progress,
                           activity.ticks, uint8_t(kind_of<T>), depth, activity.state);
    }

    void add(Clock &clock, uint8_t) { clocks.emplace_back(clock.tick, clock.random); }

    void add(Building &b, uint8_t)
    {
        add_entity(buildings, flat::CreateBuilding, b.entity, id_of(b.owner), b.till, b.tables,
                   b.guests, b.use);
    }

    void add(Car &c, uint8_t)
    {
        add_entity(cars, flat::CreateCar, c.entity, id_of(c.driver), c.fuel, c.trips, c.electric);
    }

    void add(Person &p, uint8_t)
    {
        add_entity(people, flat::CreatePerson, p.entity, id_of(p.home), id_of(p.workplace),
                   id_of(p.car), p.money, p.hunger, p.mood, p.age);
    }

    size_t size() const { return builder.GetSize() + steps.size() * sizeof(flat::Step); }

    std::string_view take()
    {
        builder.Finish(
            flat::CreateBatchDirect(builder, &clocks, &buildings, &cars, &people, &steps));
        builder.Swap(finished);
        builder.Clear();
        clocks.clear();
        buildings.clear();
        cars.clear();
        people.clear();
        steps.clear();
        return {reinterpret_cast<const char *>(finished.GetBufferPointer()), finished.GetSize()};
    }

private:
    template <class Table>
    using Tables = std::vector<flatbuffers::Offset<Table>>;

    template <class Table, class Create, class... Fields>
    void add_entity(Tables<Table> &tables, Create create, const Entity &entity, Fields... fields)
    {
        auto name = builder.CreateString(entity.name, strlen(entity.name));
        tables.push_back(create(builder, entity.id, name, entity.x, entity.y, fields...));
    }

    flatbuffers::FlatBufferBuilder builder{BATCH_ROOM}, finished{BATCH_ROOM};
    std::vector<flat::Clock> clocks;
    Tables<flat::Building> buildings;
    Tables<flat::Car> cars;
    Tables<flat::Person> people;
    std::vector<flat::Step> steps;
};

template <class T, class Tables, class Builder>
void read_entities(const Tables &tables, Builder &builder)
{
    for (const auto *table : tables)
        read_entity<T>(*table, {table->name()->c_str(), table->name()->size()}, builder);
}

struct Decoder {
    template <class Builder>
    [[gnu::flatten]] void decode(std::string_view bytes, Builder &builder)
    {
        flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t *>(bytes.data()),
                                       bytes.size());
        require(flat::VerifyBatchBuffer(verifier), "a batch fails verification");
        const flat::Batch &batch = *flat::GetBatch(bytes.data());
        for (const flat::Clock *clock : *batch.clocks())
            read_clock(*clock, builder);
        read_entities<Building>(*batch.buildings(), builder);
        read_entities<Car>(*batch.cars(), builder);
        read_entities<Person>(*batch.people(), builder);
        for (const flat::Step *step : *batch.steps())
            read_activity(*step, builder);
    }
};

const EnrolPeer<Encoder, Decoder> enrolled("flatbuffers");
} // namespace
