/** Part of treeline.hpp: arrays, sequences, sets and maps. */
#ifndef TREELINE_CPP_CONTAINERS_HPP
#define TREELINE_CPP_CONTAINERS_HPP

#include "references.hpp"

#include <map>

namespace treeline::detail
{

/* ---- Lists ---- */

template <class Array>
bool visit_array(Pass &pass, const char *name, Array &values, const How &how)
{
    constexpr size_t size = ArrayOf<Array>::count;
    if constexpr (is_packable<ArrayItem<Array>>) {
        return pass.numbers(name, std::data(values), size);
    } else {
        size_t count = size;
        if (!pass.begin_list(name, count))
            return false;
        if (count > size)
            return pass.fail(TL_ERR_RANGE, name,
                             std::to_string(count) + " items do not fit an array of " +
                                 std::to_string(size));
        for (size_t i = 0; i < count; i++)
            visit_value(pass, nullptr, std::data(values)[i], how);
        return pass.end();
    }
}

template <class Container>
size_t size_of(const Container &values)
{
    if constexpr (has<Sized, Container>)
        return values.size();
    else
        return static_cast<size_t>(std::distance(values.begin(), values.end()));
}

/* Gives it `count` new items. */
template <class Sequence>
void refill(Sequence &values, size_t count)
{
    values.clear();
    if constexpr (std::is_default_constructible_v<Item<Sequence>> &&
                  !std::is_nothrow_move_constructible_v<Item<Sequence>> &&
                  has<Allocates, Sequence>) {
        Sequence(count, values.get_allocator()).swap(values); /* They may not be able to move. */
    } else if constexpr (std::is_default_constructible_v<Item<Sequence>>) {
        values.resize(count);
    } else if constexpr (has<Sized, Sequence>) {
        if constexpr (has<Reserves, Sequence>)
            values.reserve(count);
        for (; count > 0; count--)
            values.push_back(make<Item<Sequence>>());
    } else {
        for (; count > 0; count--)
            values.push_front(make<Item<Sequence>>());
    }
}

template <class Vector>
bool visit_numbers(Pass &pass, const char *name, Vector &values)
{
    if (pass.loads())
        values.resize(pass.count(name, values.size()));
    return pass.numbers(name, values.data(), values.size());
}

/* A list of pairs and a map load each other's saves. */
template <class Key, class Value>
void visit_pair(Pass &pass, Key &key, Value &value, const How &how, bool as_list)
{
    size_t two = 2;
    if (as_list && !pass.begin_list(nullptr, two))
        return;
    visit_value(pass, nullptr, key, how);
    visit_value(pass, nullptr, value, how);
    if (as_list)
        pass.end();
}

template <class Sequence>
bool visit_sequence(Pass &pass, const char *name, Sequence &values, const How &how)
{
    using T = Item<Sequence>;
    if constexpr (is_packable<T> && has<Contiguous, Sequence>) {
        return visit_numbers(pass, name, values);
    } else if constexpr (is_packable<T>) {
        std::vector<T> numbers(values.begin(), values.end());
        bool visited = visit_numbers(pass, name, numbers);
        if (visited && pass.loads())
            values.assign(numbers.begin(), numbers.end());
        return visited;
    } else {
        size_t count = size_of(values);
        bool was_map = is_a<T, std::pair> && pass.peek(name) == TL_TYPE_MAP;
        if (!(was_map ? pass.begin_map(name, count) : pass.begin_list(name, count)))
            return false;
        if (pass.loads())
            refill(values, count);
        if constexpr (std::is_pointer_v<T> && has<Contiguous, Sequence> &&
                      form_of<T> == Form::pointer) {
            if (pass.loads()) {
                load_pointers(pass, name, values, how);
                return pass.end();
            }
        }
        for (auto &&value : values) {
            if constexpr (std::is_same_v<T, bool>) {
                bool flag = value;
                if (pass.number(nullptr, flag) && pass.loads())
                    value = flag;
            } else if constexpr (is_a<T, std::pair>) {
                visit_pair(pass, unconst(value.first), value.second, how, !was_map);
            } else {
                visit_value(pass, nullptr, value, how);
            }
        }
        return pass.end();
    }
}

/* ---- Sets and maps ---- */

struct Nothing {
};

template <class Container>
struct Keys {
    static constexpr bool is_map = has<Mapped, Container>;
    using Key = typename Container::key_type;
    using Entry = Item<Container>;
    static auto mapped()
    {
        if constexpr (is_map)
            return For<Mapped<Container>>{};
        else
            return For<Nothing>{};
    }
    using Value = typename decltype(mapped())::Type;

    static constexpr Form form = form_of<Key>;
    static constexpr bool key_refers = form == Form::pointer || form == Form::shared ||
                                       form == Form::unique || form == Form::handle ||
                                       form == Form::enumeration;
    static constexpr bool is_multi =
        !is_a<decltype(some<Container>().insert(std::declval<Entry>())), std::pair>;
    /* Its values stay where they are while others are added. */
    static constexpr bool is_stable = is_a<Container, std::map> || is_a<Container, std::multimap> ||
                                      is_a<Container, std::unordered_map> ||
                                      is_a<Container, std::unordered_multimap>;

    static const Key &key_of(const Entry &entry)
    {
        if constexpr (is_map)
            return entry.first;
        else
            return entry;
    }

    static bool is_null_key(State &state, const Key &key)
    {
        if constexpr (is_a<Key, std::weak_ptr>)
            return key.expired();
        else if constexpr (key_refers)
            return is_null(state, key);
        else
            return false;
    }

    /* ---- Saving ---- */

    /* A key that is null in the game is told from one whose target has gone. */
    static void save_entry(Pass &pass, const Entry &entry, const How &how)
    {
        if (!is_a<Key, std::weak_ptr> && is_null_key(pass.state, key_of(entry)))
            pass.null(nullptr);
        else
            visit_value(pass, nullptr, unconst(key_of(entry)), how);
        if constexpr (is_map)
            visit_value(pass, nullptr, unconst(entry.second), how);
    }

    /* Its own order may depend on addresses, or on how it was filled. */
    static constexpr bool needs_order()
    {
        if constexpr (has<Hashed, Container>)
            return true;
        else
            return !is_plain_but_for_enums<Key> &&
                   (is_a<typename Container::key_compare, std::less> ||
                    is_a<typename Container::key_compare, std::owner_less>);
    }

    static void save_in_order(Pass &pass, const Container &container, const How &how)
    {
        constexpr bool compares = !is_multi && (std::is_integral_v<Key> || std::is_enum_v<Key> ||
                                                is_a<Key, std::basic_string>);
        std::vector<std::pair<std::conditional_t<compares, Nothing, std::string>, const Entry *>>
            sorted;
        sorted.reserve(container.size());
        std::string *outer = pass.order;
        Mode mode = std::exchange(pass.mode, Mode::order);
        for (const Entry &entry : container) {
            [[maybe_unused]] auto &spelt = sorted.emplace_back().first;
            sorted.back().second = &entry;
            if constexpr (!compares) {
                pass.order = &spelt;
                if constexpr (is_multi && has<Hashed, Container>)
                    save_entry(pass, entry, how);
                else
                    visit_value(pass, nullptr, unconst(key_of(entry)), how);
            }
        }
        pass.mode = mode;
        pass.order = outer;
        if constexpr (compares)
            std::sort(sorted.begin(), sorted.end(), [](const auto &a, const auto &b) {
                return key_of(*a.second) < key_of(*b.second);
            });
        else
            std::stable_sort(sorted.begin(), sorted.end(),
                             [](const auto &a, const auto &b) { return a.first < b.first; });
        for (const auto &entry : sorted)
            save_entry(pass, *entry.second, how);
    }

    static bool save(Pass &pass, const char *name, Container &container, const How &how)
    {
        size_t count = container.size();
        if (!(is_map ? pass.begin_map(name, count) : pass.begin_list(name, count)))
            return false;
        if (needs_order() && count > 1)
            save_in_order(pass, container, how);
        else
            for (const Entry &entry : container)
                save_entry(pass, entry, how);
        return pass.end();
    }

    /* ---- Loading ---- */

    /* Null after failing. Loading a key again could free memory that a link is yet to be written
     * to. */
    template <class... Rest>
    static const Entry *insert(tl_call *call, const char *name, Container &container, Key &&key,
                               Rest &&...value)
    {
        size_t before = container.size();
        auto added = container.end();
        if constexpr (is_map)
            added = container.emplace_hint(container.end(), std::piecewise_construct,
                                           std::forward_as_tuple(std::move(key)),
                                           std::forward_as_tuple(std::forward<Rest>(value)...));
        else
            added = container.emplace_hint(container.end(), std::move(key));
        if (container.size() > before)
            return &*added;
        fail(call, TL_ERR_DUPLICATE, name, "a key comes twice");
        return nullptr;
    }

    static void load_in_place(Pass &pass, const char *name, Container &container, const How &how,
                              size_t count, bool as_lists)
    {
        for (size_t two = 2; count > 0 && (!as_lists || pass.begin_list(nullptr, two)); count--) {
            Key key = make<Key>();
            if (!visit_value(pass, nullptr, key, how) && !tl_call_ok(pass.call))
                return;
            const Entry *added;
            if constexpr (std::is_default_constructible_v<Value>)
                added = insert(pass.call, name, container, std::move(key));
            else
                added = insert(pass.call, name, container, std::move(key), make<Value>());
            if constexpr (is_map)
                if (added)
                    visit_value(pass, nullptr, unconst(added->second), how);
            if (as_lists)
                pass.end();
        }
    }

    struct Waiting : Staged {
        struct Pair {
            Key key = make<Key>();
            Value value = make<Value>();
            bool was_null = false;
        };

        Waiting(Container &to, size_t count) : container(to), pairs(count) {}

        void land(tl_call *call, State &state) override
        {
            for (Pair &pair : pairs)
                if (pair.was_null || !is_null_key(state, pair.key))
                    insert(call, nullptr, container, std::move(pair.key), std::move(pair.value));
        }

        Container &container;
        std::vector<Pair> pairs;
    };

    /* A key cannot change once it is in, so those that hold links wait outside. */
    static void load_aside(Pass &pass, Container &container, const How &how, size_t count,
                           bool as_lists)
    {
        auto waiting = std::make_unique<Waiting>(container, count);
        uint64_t before = pass.state.put_off(pass.call);
        if (key_refers && !as_lists)
            tl_visit_sparse(pass.call);
        for (auto &pair : waiting->pairs) {
            size_t two = 2;
            if (as_lists && !pass.begin_list(nullptr, two))
                break;
            if ((pair.was_null = key_refers && pass.peek(nullptr) == TL_TYPE_NULL))
                load_null_key(pass, pair.key);
            else
                visit_value(pass, nullptr, pair.key, how);
            if constexpr (is_map)
                visit_value(pass, nullptr, pair.value, how);
            if (as_lists)
                pass.end();
        }
        if (pass.state.put_off(pass.call) != before)
            pass.state.stage(std::move(waiting));
        else if (tl_call_ok(pass.call))
            waiting->land(pass.call, pass.state);
    }

    static void load_null_key(Pass &pass, [[maybe_unused]] Key &key)
    {
        if constexpr (form == Form::handle || form == Form::enumeration)
            Holding<Key>::clear(pass.state, key);
        pass.null(nullptr);
    }

    static bool load(Pass &pass, const char *name, Container &container, const How &how)
    {
        size_t count = 0;
        bool as_lists = is_map && pass.peek(name) == TL_TYPE_LIST;
        if (!(is_map && !as_lists ? pass.begin_map(name, count) : pass.begin_list(name, count)))
            return false;
        container.clear();
        if constexpr (has<Reserves, Container>)
            if (count > 1)
                container.reserve(count);
        constexpr bool values_may_stay = is_stable || is_plain<Value>;
        if constexpr (is_plain<Key> && values_may_stay) {
            load_in_place(pass, name, container, how, count, as_lists);
        } else if constexpr (form == Form::enumeration && values_may_stay) {
            if (!pass.state.find_handle<Key>())
                load_in_place(pass, name, container, how, count, as_lists);
            else if constexpr (std::is_nothrow_move_constructible_v<Value>)
                load_aside(pass, container, how, count, as_lists);
            else
                pass.fail(TL_ERR_USAGE, name,
                          "a map with handles as keys needs values that move without throwing");
        } else if (count > 0) {
            load_aside(pass, container, how, count, as_lists);
        }
        return pass.end();
    }
};

template <class Container>
bool visit_keyed(Pass &pass, const char *name, Container &container, const How &how)
{
    using Key = typename Container::key_type;
    if constexpr (!has<Mapped, Container> && is_packable<Key>) {
        std::vector<Key> numbers(container.begin(), container.end());
        if (has<Hashed, Container> && !pass.loads())
            std::sort(numbers.begin(), numbers.end(), [](Key a, Key b) {
                return std::is_floating_point_v<Key> ? bits_of(a) < bits_of(b) : a < b;
            });
        bool visited = visit_numbers(pass, name, numbers);
        if (!visited || !pass.loads())
            return visited;
        container.clear();
        container.insert(numbers.begin(), numbers.end());
        return container.size() == numbers.size() ||
               pass.fail(TL_ERR_DUPLICATE, name, "a key comes twice");
    } else {
        return pass.loads() ? Keys<Container>::load(pass, name, container, how)
                            : Keys<Container>::save(pass, name, container, how);
    }
}

/* ---- std::stack, std::queue and std::priority_queue ---- */

template <class Adaptor>
struct Opened : Adaptor {
    static auto &container(Adaptor &adaptor) { return adaptor.*&Opened::c; }
    static auto &comparator(Adaptor &adaptor) { return adaptor.*&Opened::comp; }
};

template <class T>
using Compares = typename T::value_compare;

template <class Queue>
struct Heap : Staged {
    explicit Heap(Queue &to) : queue(to) {}

    void land(tl_call * /*call*/, State & /*state*/) override
    {
        auto &items = Opened<Queue>::container(queue);
        if (!std::is_heap(items.begin(), items.end(), Opened<Queue>::comparator(queue)))
            std::make_heap(items.begin(), items.end(), Opened<Queue>::comparator(queue));
    }

    Queue &queue;
};

template <class Adaptor>
bool visit_adaptor(Pass &pass, const char *name, Adaptor &adaptor, const How &how)
{
    [[maybe_unused]] uint64_t before = pass.state.put_off(pass.call);
    bool visited = visit_value(pass, name, Opened<Adaptor>::container(adaptor), how);
    if constexpr (has<Compares, Adaptor>) {
        if (visited && pass.loads() && pass.state.put_off(pass.call) != before)
            pass.state.stage(std::make_unique<Heap<Adaptor>>(adaptor));
        else if (visited && pass.loads())
            Heap<Adaptor>(adaptor).land(pass.call, pass.state);
    }
    return visited;
}

} // namespace treeline::detail

#endif
