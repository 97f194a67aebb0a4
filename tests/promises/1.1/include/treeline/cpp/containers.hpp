/** Part of treeline.hpp: arrays, sequences, sets and maps. */
#ifndef TREELINE_CPP_CONTAINERS_HPP
#define TREELINE_CPP_CONTAINERS_HPP

#include "references.hpp"

#include <map>

namespace treeline::detail
{

/* Room for some plain items, on the stack if they are few. */
template <class T>
class Few
{
public:
    explicit Few(size_t count)
        : many_(count > std::size(few_) ? new T[count] : nullptr), size_(count)
    {
    }

    size_t size() const { return size_; }
    T *begin() { return many_ ? many_.get() : few_; }
    T *end() { return begin() + size_; }

private:
    T few_[32];
    std::unique_ptr<T[]> many_;
    size_t size_;
};

/* ---- Lists ---- */

template <class Array, class P>
bool visit_array(P &pass, const char *name, Array &values, const How &how)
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

/* A list of pairs and a map load each other's saves. */
template <class Key, class Value, class P>
void visit_pair(P &pass, Key &key, Value &value, const How &how, bool as_list)
{
    if (as_list && !pass.begin_tuple(nullptr, 2))
        return;
    visit_value(pass, nullptr, key, how);
    visit_value(pass, nullptr, value, how);
    if (as_list)
        pass.end();
}

template <class Sequence, class P>
bool visit_sequence(P &pass, const char *name, Sequence &values, const How &how)
{
    using T = Item<Sequence>;
    if constexpr (is_packable<T> && has<Contiguous, Sequence>) {
        if (pass.loads())
            values.resize(pass.count(name, values.size()));
        return pass.numbers(name, values.data(), values.size());
    } else if constexpr (is_packable<T>) {
        Few<T> numbers(pass.count(name, size_of(values)));
        if (!pass.loads())
            std::copy(values.begin(), values.end(), numbers.begin());
        bool visited = pass.numbers(name, numbers.begin(), numbers.size());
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

inline constexpr const char *comes_twice = "a key comes twice";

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
    template <class P>
    static void save_entry(P &pass, const Entry &entry, const How &how)
    {
        if (!is_direct<P> && !is_a<Key, std::weak_ptr> && is_null_key(pass.state, key_of(entry)))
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

    template <class P>
    static void save_in_order(P &pass, const Container &container, const How &how)
    {
        if constexpr (!is_multi && (std::is_integral_v<Key> || std::is_enum_v<Key> ||
                                    is_a<Key, std::basic_string>)) {
            Few<const Entry *> sorted(container.size());
            std::transform(container.begin(), container.end(), sorted.begin(),
                           [](const Entry &entry) { return &entry; });
            std::sort(sorted.begin(), sorted.end(),
                      [](const Entry *a, const Entry *b) { return key_of(*a) < key_of(*b); });
            for (const Entry *entry : sorted)
                save_entry(pass, *entry, how);
        } else {
            for (const auto &spelt : sort_by_spelling(pass.call, pass.state, container, how))
                save_entry(pass, *spelt.second, how);
        }
    }

    static auto sort_by_spelling(tl_call *call, State &state, const Container &container,
                                 const How &how)
    {
        std::vector<std::pair<std::string, const Entry *>> sorted;
        sorted.reserve(container.size());
        with_visitor(call, state, Mode::order, [&](Pass &speller) {
            for (const Entry &entry : container) {
                speller.order = &sorted.emplace_back(std::string(), &entry).first;
                if constexpr (is_multi && has<Hashed, Container>)
                    save_entry(speller, entry, how);
                else
                    visit_value(speller, nullptr, unconst(key_of(entry)), how);
            }
        });
        std::stable_sort(sorted.begin(), sorted.end(),
                         [](const auto &a, const auto &b) { return a.first < b.first; });
        return sorted;
    }

    template <class P>
    static bool save(P &pass, const char *name, Container &container, const How &how)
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

    /* Null if it has the key already. Loading a key again could free memory that a link is yet to
     * be written to. */
    template <class... Rest>
    static const Entry *insert(Container &container, Key &&key, Rest &&...value)
    {
        size_t before = container.size();
        auto added = container.end();
        if constexpr (is_map)
            added = container.emplace_hint(container.end(), std::piecewise_construct,
                                           std::forward_as_tuple(std::move(key)),
                                           std::forward_as_tuple(std::forward<Rest>(value)...));
        else
            added = container.emplace_hint(container.end(), std::move(key));
        return container.size() > before ? &*added : nullptr;
    }

    template <class P>
    static void load_in_place(P &pass, const char *name, Container &container, const How &how,
                              size_t count, bool as_lists)
    {
        for (; count > 0 && (!as_lists || pass.begin_tuple(nullptr, 2)); count--) {
            Key key = make<Key>();
            if (!visit_value(pass, nullptr, key, how) && (is_direct<P> || !tl_call_ok(pass.call)))
                return;
            const Entry *added;
            if constexpr (std::is_default_constructible_v<Value>)
                added = insert(container, std::move(key));
            else
                added = insert(container, std::move(key), make<Value>());
            if (!added) {
                pass.fail(TL_ERR_DUPLICATE, name, comes_twice);
                return;
            }
            if constexpr (is_map)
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

        Waiting(Container &to, size_t count, const Type *its_owner)
            : container(to), pairs(count), owner(its_owner)
        {
        }

        void land(tl_call *call, State &state) override
        {
            for (Pair &pair : pairs)
                if ((pair.was_null || !is_null_key(state, pair.key)) &&
                    !insert(container, std::move(pair.key), std::move(pair.value)))
                    fail(call, TL_ERR_DUPLICATE, nullptr,
                         std::string(comes_twice) + " in the " + name_of_type<Container>() +
                             " of a " + (owner ? owner->name : "node") +
                             ", or its comparator reads a set or map that is not filled yet");
        }

        Container &container;
        std::vector<Pair> pairs;
        const Type *owner;
    };

    /* A key cannot change once it is in, so those that hold links wait outside. */
    static void load_aside(Pass &pass, Container &container, const How &how, size_t count,
                           bool as_lists)
    {
        auto waiting = std::make_unique<Waiting>(container, count, pass.state.current.type);
        uint64_t before = pass.state.put_off(pass.call);
        if (key_refers && !as_lists)
            tl_visit_sparse(pass.call);
        for (auto &pair : waiting->pairs) {
            if (as_lists && !pass.begin_tuple(nullptr, 2))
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

    template <class P>
    static bool load(P &pass, const char *name, Container &container, const How &how)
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
        if constexpr (is_direct<P> || (is_plain<Key> && values_may_stay)) {
            load_in_place(pass, name, container, how, count, as_lists);
        } else if constexpr (form == Form::enumeration && values_may_stay) {
            if (!pass.state.template find_handle<Key>())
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

template <class Container, class P>
bool visit_keyed(P &pass, const char *name, Container &container, const How &how)
{
    using Key = typename Container::key_type;
    if constexpr (!has<Mapped, Container> && is_packable<Key>) {
        Few<Key> numbers(pass.count(name, container.size()));
        if (!pass.loads())
            std::copy(container.begin(), container.end(), numbers.begin());
        if (has<Hashed, Container> && !pass.loads())
            std::sort(numbers.begin(), numbers.end(), [](Key a, Key b) {
                return std::is_floating_point_v<Key> ? bits_of(a) < bits_of(b) : a < b;
            });
        bool visited = pass.numbers(name, numbers.begin(), numbers.size());
        if (!visited || !pass.loads())
            return visited;
        container.clear();
        container.insert(numbers.begin(), numbers.end());
        return container.size() == numbers.size() || pass.fail(TL_ERR_DUPLICATE, name, comes_twice);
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

template <class Adaptor, class P>
bool visit_adaptor(P &pass, const char *name, Adaptor &adaptor, const How &how)
{
    State &state = pass.state;
    [[maybe_unused]] uint64_t before = state.put_off(pass.call);
    bool visited = visit_value(pass, name, Opened<Adaptor>::container(adaptor), how);
    if constexpr (has<Compares, Adaptor>) {
        if (visited && pass.loads() && state.put_off(pass.call) != before)
            state.stage(std::make_unique<Heap<Adaptor>>(adaptor));
        else if (visited && pass.loads())
            Heap<Adaptor>(adaptor).land(pass.call, state);
    }
    return visited;
}

} // namespace treeline::detail

#endif
