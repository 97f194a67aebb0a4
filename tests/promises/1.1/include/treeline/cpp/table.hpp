/** Part of treeline.hpp: from member pointers to a table of the C API. */
#ifndef TREELINE_CPP_TABLE_HPP
#define TREELINE_CPP_TABLE_HPP

#include "visitor.hpp"

namespace treeline::detail
{

/* The adapters' `data` is the registry's Types. */
template <class T, Role role>
void visit_custom(tl_call *call, void *types, void *value) noexcept
{
    guard(call, [&] {
        State &state = State::of(call, static_cast<Types *>(types));
        Visitor visitor(call, state);
        Pass &pass = pass_of(visitor);
        state.follow(call);
        if constexpr (!is_plain<T>)
            if (state.types->has_handles && pass.loads() && state.current.type &&
                state.current.type->locate && state.current.type->size)
                pass.moving = static_cast<const char *>(state.locate(call, state.current));
        if constexpr (role == Role::field)
            visit_usually(pass, nullptr, *static_cast<T *>(value), plainly);
        else
            visit_as<role>(pass, nullptr, *static_cast<T *>(value));
    });
}

/* Numbers, enums, text, pointers, handles, described structs, and arrays and vectors of these are
 * the library's own work. Any other member is visited. */
class Table
{
public:
    explicit Table(Types &types) : types_(types) {}

    template <class T>
    std::vector<tl_field> fields()
    {
        std::vector<tl_field> all;
        auto add = [&](const auto &member) {
            using Described = std::decay_t<decltype(member)>;
            if constexpr (Described::role != Role::child) {
                tl_field field{};
                field.member = member.name;
                field.was = member.earlier;
                field.offset =
                    offset_in(specimen<T>(), std::addressof(specimen<T>()->*member.pointer));
                describe<typename Described::Value, Described::role>(field);
                all.push_back(field);
            }
        };
        std::apply([&](const auto &...each) { (add(each), ...); }, members_of<T>);
        return all;
    }

    /* Describes one value, or a list's items. */
    template <class T, Role role>
    void describe_item(tl_field &field)
    {
        field.size = sizeof(T); // NOLINT(bugprone-sizeof-expression): T may be a pointer.
        if (describe_single<T, role>(field))
            return;
        field.kind = TL_KIND_CUSTOM;
        adapter_of(field).visit = visit_custom<T, role>;
        if constexpr (role == Role::field && is_plain_but_for_enums<T>) {
            adapter_of(field).put = Adapter<T>::put;
            adapter_of(field).get = Adapter<T>::get;
        }
    }

    tl_adapter &adapter_of(tl_field &field)
    {
        if (!field.data) {
            field.data = &types_.adapters.emplace_back();
            types_.adapters.back().data = &types_;
        }
        return *static_cast<tl_adapter *>(field.data);
    }

private:
    template <class T, Role role>
    void describe(tl_field &field)
    {
        if constexpr (form_of<T> == Form::array) {
            field.size = sizeof(ArrayItem<T>);
            if (ArrayOf<T>::count > 0 && describe_single<ArrayItem<T>, role>(field)) {
                field.count = ArrayOf<T>::count;
                return;
            }
        } else if constexpr (form_of<T> == Form::sequence && has<Contiguous, T>) {
            field.size = sizeof(Item<T>);
            if (describe_single<Item<T>, role>(field)) {
                describe_vector<T>(field);
                return;
            }
        }
        describe_item<T, role>(field);
    }

    template <class Vector>
    void describe_vector(tl_field &field)
    {
        field.count_type = TL_ADAPTED;
        adapter_of(field).items = [](void *, void *list, size_t *count) noexcept -> void * {
            *count = static_cast<Vector *>(list)->size();
            return static_cast<void *>(static_cast<Vector *>(list)->data());
        };
        adapter_of(field).resize = [](tl_call *call, void *, void *list,
                                      size_t count) noexcept -> void * {
            guard(call, [&] { refill(*static_cast<Vector *>(list), count); });
            return static_cast<void *>(static_cast<Vector *>(list)->data());
        };
    }

    template <class Text>
    bool describe_text(tl_field &field)
    {
        field.kind = TL_KIND_TEXT;
        adapter_of(field).get_text = [](const void *value) noexcept {
            return text_of(*static_cast<const Text *>(value));
        };
        adapter_of(field).set_text = [](tl_call *call, void *value, tl_text text) noexcept {
            guard(call, [&] { set_text(call, nullptr, *static_cast<Text *>(value), text); });
        };
        return true;
    }

    static bool describe_reference(tl_field &field, const How &how, const Type &target)
    {
        field.kind = target.is_catalog ? TL_KIND_CATALOG : how.kind;
        field.weak = how.weak;
        field.target = target.name.c_str();
        field.as = target.locate ? TL_AS_HANDLE : TL_AS_POINTER;
        field.null_value = target.none;
        return true;
    }

    /* One that contains itself is visited, and so is a class that has been added, or has to be. */
    template <class T>
    bool describe_struct(tl_field &field)
    {
        constexpr size_t deepest = 16;
        if (has_children<T> || hides_base<T>() || open_.size() == deepest ||
            types_.find(type_key<T>()) || std::count(open_.begin(), open_.end(), type_key<T>()))
            return false;
        open_.push_back(type_key<T>());
        const auto &members = tables_.emplace_back(fields<T>());
        open_.pop_back();
        field.kind = TL_KIND_STRUCT;
        field.fields = members.empty() ? nullptr : members.data();
        field.field_count = members.size();
        return true;
    }

    template <class T, Role role>
    bool describe_single([[maybe_unused]] tl_field &field)
    {
        constexpr Form form = form_of<T>;
        if constexpr (points_to_incomplete<T>()) { // NOLINT(bugprone-branch-clone)
            return false;
        } else if constexpr (form == Form::pointer) {
            const Type *target = types_.find(type_key<Pointee<T>>());
            return target && !target->locate && describe_reference(field, how_of(role), *target);
        } else if constexpr (form == Form::handle || form == Form::enumeration) {
            if (const Type *target = types_.find(type_key<T>()); target && target->locate)
                return sizeof(T) >= 4 && describe_reference(field, how_of(role), *target);
            if constexpr (form == Form::enumeration && role == Role::field) {
                types_.plain_enums.push_back(type_key<T>());
                field.kind = kind_of<std::underlying_type_t<T>>;
                return true;
            }
        } else if constexpr (role != Role::field && is_plain_but_for_enums<T>) {
            return false;
        } else if constexpr (form == Form::number) {
            field.kind = kind_of<T>;
            return true;
        } else if constexpr (form == Form::named_enum) {
            field.kind = TL_KIND_ENUM;
            field.values = std::data(names_of<T>());
            field.value_count = std::size(names_of<T>());
            return true;
        } else if constexpr (form == Form::text) {
            return describe_text<T>(field);
        } else if constexpr (form == Form::described && has<Members, T> && !has<OwnVisit, T>) {
            return describe_struct<T>(field);
        } else if constexpr (form == Form::described && std::is_empty_v<T> && !has<OwnVisit, T> &&
                             !has<FreeVisit, T>) {
            field.kind = TL_KIND_STRUCT;
            return true;
        }
        return false;
    }

    Types &types_;
    std::deque<std::vector<tl_field>> tables_;
    std::vector<TypeKey> open_;
};

} // namespace treeline::detail

#endif
