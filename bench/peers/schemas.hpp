/** What FlatBuffers and protobuf share. Their schemas have a type for each class of entity, and one
 *  flat type for all activities, which spares both a union and a nested message for each node. */
#pragma once

#include "peer.hpp"

/** Collects an activity's own fields: two references and one number at most. */
struct Slots {
    template <class T>
    void operator()(T *&target)
    {
        references[count++] = id_of(target);
    }
    template <class T>
    void operator()(T &integer)
    {
        amount = +integer;
    }
    void operator()(float &number) { progress = number; }

    uint64_t references[2] = {};
    int32_t amount = 0;
    float progress = 0;
    size_t count = 0;
};

/** Hands them out again, from either library's generated type. */
template <class Step, class Builder>
struct FromSlots {
    template <class T>
    void operator()(T *&target)
    {
        builder.link(target, count++ == 0 ? step.first() : step.second());
    }

    template <class T>
    void operator()(T &integer)
    {
        integer = T(step.amount());
    }
    void operator()(float &number) { number = step.progress(); }

    const Step &step;
    Builder &builder;
    size_t count = 0;
};

template <class Step, class Builder>
void read_activity(const Step &step, Builder &builder)
{
    builder.add(step.kind(), step.depth(), [&](auto &object) {
        if constexpr (is_activity_class<std::remove_reference_t<decltype(object)>>) {
            as_activity(object).state = uint8_t(step.state());
            as_activity(object).ticks = uint16_t(step.ticks());
            FromSlots<Step, Builder> slots{step, builder};
            own_fields(slots, object);
        } else {
            fail("a step that is no activity");
        }
    });
}

template <class Saved, class Builder>
void read_clock(const Saved &saved, Builder &builder)
{
    builder.template add<Clock>(0, [&](Clock &clock) {
        clock.tick = saved.tick();
        clock.random = saved.random();
    });
}

template <class T, class Saved, class Builder>
void read_entity(const Saved &saved, std::string_view name, Builder &builder)
{
    builder.template add<T>(0, [&](T &object) {
        object.entity.id = saved.id();
        set_name(object.entity.name, name);
        object.entity.x = saved.x();
        object.entity.y = saved.y();
        if constexpr (kind_of<T> == KIND_BUILDING) {
            builder.link(object.owner, saved.owner());
            object.till = saved.till();
            object.tables = uint16_t(saved.tables());
            object.guests = uint16_t(saved.guests());
            object.use = uint8_t(saved.use());
        } else if constexpr (kind_of<T> == KIND_CAR) {
            builder.link(object.driver, saved.driver());
            object.fuel = saved.fuel();
            object.trips = saved.trips();
            object.electric = saved.electric();
        } else {
            builder.link(object.home, saved.home());
            builder.link(object.workplace, saved.workplace());
            builder.link(object.car, saved.car());
            object.money = saved.money();
            object.hunger = saved.hunger();
            object.mood = int16_t(saved.mood());
            object.age = uint8_t(saved.age());
        }
    });
}
