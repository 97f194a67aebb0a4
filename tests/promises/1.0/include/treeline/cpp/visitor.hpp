/** Part of treeline.hpp: the Visitor. */
#ifndef TREELINE_CPP_VISITOR_HPP
#define TREELINE_CPP_VISITOR_HPP

#include "types.hpp"

#include <array>
#include <map>

namespace treeline
{

/** What a `visit` function talks to. Each call returns true if it saved or loaded its value.
 *
 *  `visit` also runs to find and to attach children. Those runs neither save nor load a field, and
 *  `saving()` and `loading()` are both false in them. */
class Visitor
{
public:
    bool saving() const { return mode_ == Mode::fields && !tl_call_is_loading(call_); }
    bool loading() const { return mode_ == Mode::fields && tl_call_is_loading(call_); }
    /** For the C API. Use it only while `saving()` or `loading()`. */
    tl_call *call() const { return call_; }

    /** Gives the next field or slot earlier names, separated by '|'. */
    Visitor &was(const char *names)
    {
        was_ = names;
        return *this;
    }

    /** A bool, a number, an enum (as its number), a UTF-8 std::string, a struct with a `visit`, or
     *  a std::vector, std::array or std::map of any of these. */
    template <class T>
    bool field(const char *name, T &value)
    {
        return link(name, value);
    }

    /** An enum, saved as its name in `values`. */
    template <class T, size_t count>
    bool field(const char *name, T &value, const tl_enum_value (&values)[count])
    {
        tl_field field = detail::field_of(name, TL_KIND_ENUM, sizeof value);
        field.values = values;
        field.value_count = count;
        return begin_field() && tl_visit_field(call_, &field, &value);
    }

    /** A std::string that need not be UTF-8. */
    bool bytes(const char *name, std::string &value)
    {
        tl_bytes bytes{value.data(), value.size()};
        return begin_field() && tl_visit_bytes(call_, name, &bytes) &&
               assign(value, static_cast<const char *>(bytes.data), bytes.size);
    }

    /** A pointer to a registered class, or a container of them. What holds a link must stay where
     *  it is until the load ends; a std::vector of pointers may grow meanwhile. */
    template <class T>
    bool link(const char *name, T &value)
    {
        return begin_field() && item(name, value, {TL_KIND_LINK, false});
    }
    template <class T>
    bool weak_link(const char *name, T &value)
    {
        return begin_field() && item(name, value, {TL_KIND_LINK, true});
    }
    template <class T>
    bool need(const char *name, T &value)
    {
        return begin_field() && item(name, value, {TL_KIND_NEED, false});
    }
    template <class T>
    bool weak_need(const char *name, T &value)
    {
        return begin_field() && item(name, value, {TL_KIND_NEED, true});
    }

    /** An owned object, saved as a child in `slot`: a string literal that no other member of the
     *  class or its bases uses. Loading replaces whatever the constructor put there. */
    template <class T>
    void child(const char *slot, std::unique_ptr<T> &owner)
    {
        if (!begin_slot(slot))
            return;
        if (mode_ == Mode::next_child)
            offer(slot, &owner, 1);
        else if (mode_ == Mode::fields)
            owner.reset();
        else
            choose(owner);
    }

    /** The same for several, in order. Null pointers are left out. */
    template <class T>
    void children(const char *slot, std::vector<std::unique_ptr<T>> &owners)
    {
        if (!begin_slot(slot))
            return;
        if (mode_ == Mode::next_child)
            offer(slot, owners.data(), owners.size());
        else if (mode_ == Mode::fields)
            owners.clear();
        else
            choose(owners);
    }

private:
    template <class T>
    friend struct detail::Callbacks;

    enum class Mode {
        fields,
        next_child,
        attach
    };
    struct Reference {
        tl_kind kind;
        bool weak;
    };

    Visitor(tl_call *call, const detail::Types &types, Mode mode)
        : call_(call), types_(types), mode_(mode)
    {
    }

    bool begin_field()
    {
        const char *was = std::exchange(was_, nullptr);
        if (was && mode_ == Mode::fields)
            tl_visit_was(call_, was);
        return mode_ == Mode::fields;
    }

    /* Whether the member called `slot` has work to do in this run. */
    bool begin_slot(const char *slot)
    {
        const char *was = std::exchange(was_, nullptr);
        if (struct_depth_ > 0)
            tl_call_fail_as(call_, TL_ERR_USAGE, slot, "a nested struct cannot have children");
        if (mode_ == Mode::fields)
            return loading();
        bool named =
            slot_ && (std::strcmp(slot_, slot) == 0 || (was && detail::is_among(slot_, was)));
        if (mode_ == Mode::attach)
            return named;
        if (named)
            tl_call_fail_as(call_, TL_ERR_USAGE, slot, "two members have this slot's name");
        return !found_;
    }

    /* The child changes hands only after `visit` has returned, since that may yet throw. */
    template <class Member>
    void choose(Member &member)
    {
        member_ = &member;
        hand_over_ = [](Visitor &self, tl_object child) {
            self.take(*static_cast<Member *>(self.member_), child);
        };
    }

    template <class T>
    void take(std::unique_ptr<T> &owner, tl_object child)
    {
        if (owner)
            tl_call_fail_as(call_, TL_ERR_RANGE, slot_, "the slot takes only one child");
        else
            owner.reset(detail::adopt<T>(call_, types_, child, slot_));
    }

    template <class T>
    void take(std::vector<std::unique_ptr<T>> &owners, tl_object child)
    {
        detail::adopt_into(owners, call_, types_, child, slot_);
    }

    /* The cursor counts the pointers of all slots, null ones included. */
    template <class T>
    void offer(const char *slot, const std::unique_ptr<T> *owners, size_t count)
    {
        for (; !found_ && next_->cursor < passed_ + count; next_->cursor++) {
            next_->object = tl_object_of(owners[next_->cursor - passed_].get());
            found_ = next_->object != 0;
        }
        passed_ += count;
        if (found_) {
            next_->slot = slot_ = slot;
            next_->class_name = detail::name_of<T>(types_);
        }
    }

    bool assign(std::string &value, const char *data, size_t size) const
    {
        if (loading())
            value.assign(data, size);
        return true;
    }

    bool end()
    {
        tl_visit_end(call_);
        return tl_call_ok(call_);
    }

    template <class T>
    tl_field reference_field(const char *name, Reference how) const
    {
        tl_field field = detail::field_of(name, how.kind, sizeof(void *));
        field.target = detail::name_of<T>(types_);
        field.weak = how.weak;
        return field;
    }

    template <class T>
    bool item(const char *name, T &value, Reference how)
    {
        static_assert(!std::is_const_v<T>, "visit a copy of a const member");
        if constexpr (std::is_arithmetic_v<T>) {
            return tl_visit_plain(call_, name, detail::kind_of<T>, &value, sizeof value);
        } else if constexpr (std::is_enum_v<T>) {
            auto number = static_cast<std::underlying_type_t<T>>(value);
            bool visited = item(name, number, how);
            if (loading())
                value = static_cast<T>(number);
            return visited;
        } else if constexpr (std::is_pointer_v<T>) {
            tl_field field = reference_field<std::remove_pointer_t<T>>(name, how);
            return tl_visit_field(call_, &field, &value);
        } else {
            if (!tl_visit_begin_struct(call_, name))
                return false;
            struct_depth_++;
            Access::visit(value, *this);
            struct_depth_--;
            return end();
        }
    }

    bool item(const char *name, std::string &value, Reference /*how*/)
    {
        tl_text text{value.data(), value.size()};
        return tl_visit_text(call_, name, &text) && assign(value, text.data, text.size);
    }

    template <class T>
    bool item(const char *name, std::vector<T> &values, Reference how)
    {
        static_assert(!std::is_same_v<T, bool>, "use a std::vector<uint8_t>");
        if constexpr (detail::is_number<T>) {
            values.resize(tl_visit_count(call_, name, values.size()));
            return tl_visit_packed(call_, name, detail::element_of<T>(), values.data(),
                                   values.size());
        } else {
            size_t count = values.size();
            if (!tl_visit_begin_list(call_, name, &count))
                return false;
            if (loading())
                values = std::vector<T>(count);
            items(values, how);
            return end();
        }
    }

    template <class T, size_t size>
    bool item(const char *name, std::array<T, size> &values, Reference how)
    {
        if constexpr (detail::is_number<T>) {
            return tl_visit_packed(call_, name, detail::element_of<T>(), values.data(), size);
        } else {
            size_t count = size;
            if (!tl_visit_begin_list(call_, name, &count))
                return false;
            items(values, how);
            return end();
        }
    }

    template <class K, class V, class Less>
    bool item(const char *name, std::map<K, V, Less> &pairs, Reference how)
    {
        static_assert(std::is_arithmetic_v<K> || std::is_enum_v<K> ||
                          std::is_same_v<K, std::string>,
                      "a key must be a number, an enum or a string");
        size_t count = pairs.size();
        if (!tl_visit_begin_map(call_, name, &count))
            return false;
        if (loading())
            pairs.clear();
        for (auto &pair : pairs) {
            K key = pair.first;
            item(nullptr, key, how);
            item(nullptr, pair.second, how);
        }
        for (K key{}; pairs.size() < count && item(nullptr, key, how);) {
            auto [pair, is_new] = pairs.try_emplace(key);
            if (is_new)
                item(nullptr, pair->second, how);
            else /* Loading it again could free memory that a link is yet to be written to. */
                tl_call_fail_as(call_, TL_ERR_DUPLICATE, name, "a key comes twice");
        }
        return end();
    }

    template <class Container>
    void items(Container &values, Reference how)
    {
        for (auto &value : values)
            item(nullptr, value, how);
    }

    /* Links find their place by index, so the vector may move its items before they are filled. */
    template <class T>
    void items(std::vector<T *> &pointers, Reference how)
    {
        tl_field field = reference_field<T>(nullptr, how);
        field.data = &pointers;
        if (how.kind == TL_KIND_LINK)
            field.on_link = [](tl_call *, void *data, tl_object, uint64_t index, tl_object target) {
                auto &vector = *static_cast<std::vector<T *> *>(data);
                if (index < vector.size())
                    vector[static_cast<size_t>(index)] = static_cast<T *>(tl_pointer(target));
            };
        for (T *&pointer : pointers) {
            tl_visit_field(call_, &field, &pointer);
            field.cookie++;
        }
    }

    tl_call *call_;
    const detail::Types &types_;
    Mode mode_;
    const char *was_ = nullptr;
    int struct_depth_ = 0;

    const char *slot_ = nullptr; /* Of the child that was found, or that is arriving. */
    bool found_ = false;
    tl_child *next_ = nullptr;
    uint64_t passed_ = 0;
    void *member_ = nullptr;
    void (*hand_over_)(Visitor &, tl_object) = nullptr;
};

} // namespace treeline

#endif
