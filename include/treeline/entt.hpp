/** Saves and loads an EnTT registry. Each entity is a node, each component a field of it, and each
 * `entt::entity` in a component a link. Only a program that includes this header needs EnTT. */
#ifndef TREELINE_ENTT_HPP
#define TREELINE_ENTT_HPP

#include "../treeline.hpp"

#include <entt/entity/registry.hpp>

namespace treeline
{

/** Some of a registry's entities. Saver::add_tree saves just those in `range`. Loader::into appends
 * the new ones to it, a std::vector, once the load has succeeded. */
template <class World, class Range>
struct Entities {
    World &world;
    Range &range;
};

template <class World, class Range>
Entities<World, std::remove_reference_t<Range>> entities(World &world, Range &&range)
{
    return {world, range};
}

namespace detail
{

inline constexpr const char *one_registry = "a save or load can have only one EnTT registry";

/* One registry's part in a save or load. */
template <class World>
struct Ecs : Extension {
    using Entity = typename World::entity_type;
    using Set = typename World::common_type;

    /* To the library, an entity's struct is the array of these, and each is a list of one component
     * or none. */
    struct Pool {
        Ecs *ecs = nullptr;
        Set *set = nullptr; /* Null until it is asked for. */
        bool is_open = false;
        /* Components are loaded aside if a listener or the game could see them half done. */
        std::unique_ptr<Set> aside;
        void (*land)(World &, Set &aside, Entity) = nullptr;
    };

    explicit Ecs(World &its_world, State &its_state) : world(its_world), state(its_state) {}

    static Ecs *of(tl_call *call, const State &state)
    {
        if (state.extension && (address_of(*state.extension_key) == address_of(type_key<Ecs>()) ||
                                *state.extension_key == type_key<Ecs>()))
            return static_cast<Ecs *>(state.extension.get());
        if (call)
            tl_call_fail_as(
                call, TL_ERR_USAGE, nullptr,
                "an entity needs its EnTT registry; give that to `add_tree` or `into` first");
        return nullptr;
    }

    /* Null if the save or load has another registry already. */
    static Ecs *join(State &state, World &world)
    {
        if (!state.extension) {
            state.extension = std::make_unique<Ecs>(world, state);
            state.extension_key = type_key<Ecs>();
        }
        Ecs *ecs = of(nullptr, state);
        return ecs && &ecs->world == &world ? ecs : nullptr;
    }

    TREELINE_RARE_ void open_pools(size_t count)
    {
        pools.resize(count);
        for (Pool &pool : pools)
            pool.ecs = this;
    }

    /* An entity gets all its components at once. */
    bool linked(tl_call * /*call*/) override
    {
        bool has_aside = std::any_of(pools.begin(), pools.end(),
                                     [](const Pool &pool) { return pool.aside != nullptr; });
        for (size_t end = has_aside ? std::min(made.size(), landed + 64) : 0; landed < end;
             landed++)
            for (Pool &pool : pools)
                if (pool.aside && pool.aside->contains(made[landed]) && world.valid(made[landed]))
                    pool.land(world, *pool.aside, made[landed]);
        return has_aside && landed < made.size();
    }

    bool end(tl_call *call) override
    {
        pools.clear();
        if (tl_call_ok(call) && loaded)
            loaded->insert(loaded->end(), made.begin(), made.end());
        for (size_t left = 256; !tl_call_ok(call) && left > 0 && !made.empty();
             left--, made.pop_back())
            if (world.valid(made.back()))
                world.destroy(made.back());
        return !tl_call_ok(call) && !made.empty();
    }

    /* The game may make a pool that was missing. */
    void pause() override
    {
        for (Pool &pool : pools)
            pool.is_open = pool.set != nullptr;
    }

    World &world;
    State &state;
    const Type *type = nullptr;
    Entity at{};
    std::vector<Pool> pools;
    std::vector<Entity> made;
    std::vector<Entity> *loaded = nullptr;
    size_t landed = 0;
    bool is_watched = false;
};

template <class World, class T>
struct Component {
    using Entity = typename World::entity_type;
    using Pool = typename Ecs<World>::Pool;
    using Storage = entt::basic_storage<T, Entity>;
    static constexpr bool is_tag = entt::component_traits<T, Entity>::page_size == 0;

    TREELINE_RARE_ static void open_to_save(Pool &pool)
    {
        const Storage *storage = std::as_const(pool.ecs->world).template storage<T>();
        pool.set = const_cast<Storage *>(storage);
        pool.is_open = true;
    }

    static void *items(void * /*data*/, void *list, size_t *count) noexcept
    {
        auto &pool = *static_cast<Pool *>(list);
        if (!pool.is_open)
            open_to_save(pool);
        *count = pool.set && pool.set->contains(pool.ecs->at);
        if constexpr (!is_tag)
            if (*count)
                return std::addressof(static_cast<Storage *>(pool.set)->get(pool.ecs->at));
        return &pool;
    }

    static void land(World &world, typename World::common_type &aside, Entity entity)
    {
        if constexpr (is_tag)
            world.template emplace_or_replace<T>(entity);
        else if constexpr (std::is_move_constructible_v<T> && std::is_move_assignable_v<T>)
            world.template emplace_or_replace<T>(
                entity, std::move(static_cast<Storage &>(aside).get(entity)));
    }

    TREELINE_RARE_ static void open(Pool &pool)
    {
        Ecs<World> &ecs = *pool.ecs;
        constexpr bool moves = std::is_move_constructible_v<T> && std::is_move_assignable_v<T>;
        if (moves && ecs.is_watched) {
            pool.aside = std::make_unique<Storage>();
            pool.land = land;
        }
        pool.set = pool.aside ? pool.aside.get() : &ecs.world.template storage<T>();
        pool.is_open = true;
    }

    static void *resize(tl_call *call, void * /*data*/, void *list, size_t count) noexcept
    {
        auto &pool = *static_cast<Pool *>(list);
        void *item = nullptr;
        if (count > 1)
            tl_call_fail_as(call, TL_ERR_RANGE, nullptr, "an entity has a component once at most");
        if (count != 1)
            return nullptr;
        guard(call, [&] {
            if (!pool.is_open)
                open(pool);
            auto &storage = *static_cast<Storage *>(pool.set);
            if constexpr (is_tag)
                storage.emplace(pool.ecs->at), item = &pool;
            else if constexpr (std::is_default_constructible_v<T>)
                item = std::addressof(storage.emplace(pool.ecs->at));
            else
                item = std::addressof(storage.emplace(pool.ecs->at, make<T>()));
        });
        return item;
    }

    static tl_field describe(Table &table, const std::string &name, const std::string &was,
                             size_t index)
    {
        tl_field field{};
        field.member = name.c_str();
        field.was = was.empty() ? nullptr : was.c_str();
        field.offset = index * sizeof(Pool);
        table.describe_item<T, Role::field>(field);
        field.count_type = TL_ADAPTED;
        table.adapter_of(field).items = items;
        table.adapter_of(field).resize = resize;
        table.adapter_of(field).starts_empty = true;
        return field;
    }
};

template <class Entity, class Allocator>
struct World<entt::basic_registry<Entity, Allocator>> {
    using Registry = entt::basic_registry<Entity, Allocator>;

    template <class Range>
    static void save_some(tl_saver *saver, State &state, const Types &types, const Registry &world,
                          const Range &range, Giving how)
    {
        const Type *type = types.find(type_key<Entity>());
        tl_call *call = tl_saver_call(saver);
        if (!type)
            fail(call, TL_ERR_USAGE, nullptr,
                 "add the registry's treeline::Components first, or its BasicComponents if it is "
                 "no entt::registry");
        else if (!Ecs<Registry>::join(state, unconst(world)))
            fail(call, TL_ERR_USAGE, nullptr, one_registry);
        else if (how == Giving::touch || check_pools(call, *type, world, range))
            give(saver, type->name.c_str(), range, how);
    }

    template <class Range>
    static void give(tl_saver *saver, const char *name, const Range &range, Giving how)
    {
        std::vector<tl_object> handles;
        for (Entity entity : range) {
            if (how == Giving::begin)
                handles.push_back(bits_of(entity));
            else
                (how == Giving::add ? tl_saver_add_handle : tl_saver_touch_handle)(saver, name,
                                                                                   bits_of(entity));
        }
        if (how == Giving::begin)
            tl_saver_begin_handles(saver, name, handles.data(), handles.size());
    }

    template <class Range>
    static bool check_pools(tl_call *call, const Type &type, const Registry &world,
                            const Range &range)
    {
        for (const auto &each : world.storage()) {
            const auto &pool = each.second;
            if (!pool.empty() &&
                !std::count(type.known_pools.begin(), type.known_pools.end(), each.first) &&
                std::any_of(std::begin(range), std::end(range),
                            [&](Entity entity) { return pool.contains(entity); }))
                return fail(
                    call, TL_ERR_USAGE, nullptr,
                    "the component " + std::string(pool.info().name()) +
                        (each.first == pool.info().hash()
                             ? " would be lost; list it in treeline::Components, or as `transient`"
                             : " has a named storage, which would be lost; pass its name to "
                               "`transient`"));
        }
        return true;
    }

    /* By their indexes, so that the file does not depend on what has been destroyed. */
    static void save(tl_saver *saver, State &state, const Types &types, const Registry &world,
                     Giving how)
    {
        const auto &storage = *world.template storage<Entity>();
        constexpr Entity none = entt::null;
        std::vector<Entity> all(storage.size(), none);
        for (auto [entity] : storage.each()) {
            all.resize(std::max<size_t>(all.size(), entt::to_entity(entity) + size_t{1}), none);
            all[entt::to_entity(entity)] = entity;
        }
        all.erase(std::remove(all.begin(), all.end(), none), all.end());
        save_some(saver, state, types, world, all, how);
    }

    static void load(tl_call *call, State &state, Registry &world,
                     std::vector<Entity> *loaded = nullptr)
    {
        if (auto *ecs = Ecs<Registry>::join(state, world))
            ecs->loaded = loaded;
        else
            fail(call, TL_ERR_USAGE, nullptr, one_registry);
    }
};

template <class Registry, class Range>
struct World<Entities<Registry, Range>> {
    using Whole = World<std::remove_const_t<Registry>>;

    static void save(tl_saver *saver, State &state, const Types &types,
                     const Entities<Registry, Range> &some, Giving how)
    {
        Whole::save_some(saver, state, types, some.world, some.range, how);
    }

    static void load(tl_call *call, State &state, const Entities<Registry, Range> &some)
    {
        Whole::load(call, state, some.world, &some.range);
    }
};

} // namespace detail

/** Describes the entities of a `World`, for Registry::add. A component is any type that
 * Visitor::field takes, and has its type's name unless it is given another. */
template <class World, class... Each>
class BasicComponents
{
public:
    explicit BasicComponents(const char *class_name = "Entity") : class_name_(class_name) {}

    /** Names the component T, and gives it earlier names, separated by '|'. */
    template <class T>
    BasicComponents &name(const char *own, const char *was = "")
    {
        static_assert((std::is_same_v<T, Each> || ...), "this is none of the components");
        size_t index = 0;
        (void)((!std::is_same_v<T, Each> && ++index) && ...);
        names_[index] = {own, was};
        return *this;
    }

    /** Components that are not saved. Any other that is not listed fails a save of an entity that
     *  has it. */
    template <class... Unsaved>
    BasicComponents &transient(std::initializer_list<entt::id_type> named_storages = {})
    {
        known_.insert(known_.end(), named_storages.begin(), named_storages.end());
        (known_.push_back(entt::type_id<Unsaved>().hash()), ...);
        return *this;
    }

    /** Components and members of earlier releases to pass over, separated by '|'. */
    BasicComponents &retired(const char *names)
    {
        detail::add_names(retired_, names);
        return *this;
    }

    /* For Registry::add. */
    void add_to(detail::Types &types) const
    {
        if (types.find(type_key<Entity>()))
            types.mistake = "list all the components in one treeline::Components";
        detail::Type &type = types.storage.emplace_back();
        type.name = class_name_;
        type.all = &types;
        type.parts.emplace_back(&type, 0);
        type.made = detail::Made::by_engine;
        type.none = detail::bits_of(static_cast<Entity>(entt::null));
        type.stays_with_engine = true;
        type.known_pools = known_;
        type.locate = [](tl_call *call, detail::State &state, tl_object) -> void * {
            return Ecs::of(call, state);
        };
        type.describe = [names = names_](detail::Table &table) {
            size_t i = 0;
            std::vector<tl_field> fields;
            ((fields.push_back(detail::Component<World, Each>::describe(table, names[i].first,
                                                                        names[i].second, i)),
              i++),
             ...);
            return fields;
        };
        types.file(type_key<Entity>(), type);
        types.has_handles = true;
        types.first_automatic_id = std::max<uint64_t>(
            types.first_automatic_id, uint64_t{entt::entt_traits<Entity>::entity_mask} + 2);
        detail::add_when_used(types, [&types, &type, retired = retired_] {
            tl_class description{};
            description.struct_size = sizeof description;
            description.retired = retired.empty() ? nullptr : retired.c_str();
            description.child_class = "*";
            description.create = create;
            description.locate = locate;
            description.identify = identify;
            description.has_slot = detail::Callbacks::has_slot;
            detail::add_class(types, type, description, {});
        });
    }

private:
    using Entity = typename World::entity_type;
    using Ecs = detail::Ecs<World>;

    static Entity entity_of(tl_object object) { return static_cast<Entity>(object); }

    template <class Action>
    static void run(tl_call *call, const Action &action) noexcept
    {
        auto *known = static_cast<detail::State *>(tl_call_layer(call)->state);
        Ecs *ecs = known && known->types && known->extension_key ? Ecs::of(call, *known) : nullptr;
        if (!ecs)
            detail::run(call, [&](detail::State &state, const detail::Type &) {
                ecs = Ecs::of(call, state);
            });
        if (ecs)
            detail::guard(call, [&] { action(*ecs); });
    }

    TREELINE_RARE_ static void begin_load(tl_call *call, Ecs &ecs)
    {
        ecs.type = static_cast<const detail::Type *>(tl_call_data(call));
        ecs.is_watched =
            ecs.state.in_slices || (!ecs.world.template on_construct<Each>().empty() || ...);
    }

    static tl_object create(tl_call *call, void * /*user*/) noexcept
    {
        tl_object object = 0;
        run(call, [&](Ecs &ecs) {
            if (ecs.made.empty())
                begin_load(call, ecs);
            Entity &made = ecs.made.emplace_back(entt::null);
            object = detail::bits_of(made = ecs.world.create());
            ecs.state.set_current({ecs.type, object});
        });
        return object;
    }

    static void *locate(tl_call *call, void * /*user*/, tl_object object) noexcept
    {
        void *pools = nullptr;
        run(call, [&](Ecs &ecs) {
            if (ecs.pools.empty())
                ecs.open_pools(sizeof...(Each) + 1);
            ecs.at = entity_of(object);
            pools = ecs.pools.data();
        });
        return pools;
    }

    static void identify(tl_call *call, void * /*user*/, tl_identity *identity) noexcept
    {
        run(call, [&](Ecs &ecs) {
            identity->dead = !ecs.world.valid(entity_of(identity->object));
            identity->id = uint64_t{entt::to_entity(entity_of(identity->object))} + 1;
        });
    }

    std::string class_name_;
    std::string retired_;
    std::vector<uint64_t> known_{entt::type_hash<Each>::value()...};
    std::array<std::pair<std::string, std::string>, sizeof...(Each)> names_{
        {{detail::default_name<Each>(), ""}...}};
};

template <class... Each>
using Components = BasicComponents<entt::registry, Each...>;

} // namespace treeline

#endif
