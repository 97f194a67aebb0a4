// Protocol Buffers, with one message on an arena for all batches: a cleared message keeps its
// elements, so nothing is allocated once it has grown.
#include "schemas.hpp"

#include <town.pb.h>

namespace
{
struct Reused {
    google::protobuf::Arena arena;
    proto::Batch &batch = *google::protobuf::Arena::CreateMessage<proto::Batch>(&arena);
};

class Encoder : Reused
{
public:
    template <class T>
    void add(T &object, uint8_t depth)
    {
        Slots slots;
        own_fields(slots, object);
        proto::Step &step = *batch.add_steps();
        step.set_kind(kind_of<T>);
        step.set_depth(depth);
        step.set_state(as_activity(object).state);
        step.set_ticks(as_activity(object).ticks);
        step.set_first(slots.references[0]);
        step.set_second(slots.references[1]);
        step.set_amount(slots.amount);
        step.set_progress(slots.progress);
        estimate += usual_step_size;
    }

    void add(Clock &clock, uint8_t)
    {
        proto::Clock &saved = *batch.add_clocks();
        saved.set_tick(clock.tick);
        saved.set_random(clock.random);
    }

    void add(Building &building, uint8_t)
    {
        proto::Building &saved = start(*batch.add_buildings(), building.entity);
        saved.set_owner(id_of(building.owner));
        saved.set_till(building.till);
        saved.set_tables(building.tables);
        saved.set_guests(building.guests);
        saved.set_use(building.use);
    }

    void add(Car &car, uint8_t)
    {
        proto::Car &saved = start(*batch.add_cars(), car.entity);
        saved.set_driver(id_of(car.driver));
        saved.set_fuel(car.fuel);
        saved.set_trips(car.trips);
        saved.set_electric(car.electric);
    }

    void add(Person &person, uint8_t)
    {
        proto::Person &saved = start(*batch.add_people(), person.entity);
        saved.set_home(id_of(person.home));
        saved.set_workplace(id_of(person.workplace));
        saved.set_car(id_of(person.car));
        saved.set_money(person.money);
        saved.set_hunger(person.hunger);
        saved.set_mood(person.mood);
        saved.set_age(person.age);
    }

    size_t size() const { return estimate; }

    std::string_view take()
    {
        require(batch.SerializeToString(&bytes), "cannot serialize a batch");
        batch.Clear();
        estimate = 0;
        return bytes;
    }

private:
    // Asking the message for its size would walk all of it.
    static constexpr size_t usual_step_size = 22, usual_entity_size = 64;

    template <class Saved>
    Saved &start(Saved &saved, const Entity &entity)
    {
        saved.set_id(entity.id);
        saved.mutable_name()->assign(entity.name);
        saved.set_x(entity.x);
        saved.set_y(entity.y);
        estimate += usual_entity_size;
        return saved;
    }

    size_t estimate = 0;
    std::string bytes;
};

struct Decoder : Reused {
    template <class Builder>
    [[gnu::flatten]] void decode(std::string_view bytes, Builder &builder)
    {
        require(batch.ParseFromArray(bytes.data(), int(bytes.size())), "cannot parse a batch");
        for (const proto::Clock &clock : batch.clocks())
            read_clock(clock, builder);
        for (const proto::Building &building : batch.buildings())
            read_entity<Building>(building, building.name(), builder);
        for (const proto::Car &car : batch.cars())
            read_entity<Car>(car, car.name(), builder);
        for (const proto::Person &person : batch.people())
            read_entity<Person>(person, person.name(), builder);
        for (const proto::Step &step : batch.steps())
            read_activity(step, builder);
    }
};

const EnrolPeer<Encoder, Decoder> enrolled("protobuf");
} // namespace
