/** Part of treeline.hpp: the registry. */
#ifndef TREELINE_CPP_REGISTRY_HPP
#define TREELINE_CPP_REGISTRY_HPP

#include "class.hpp"

namespace treeline
{

/** Owns a tl_registry. It must outlive its savers and loaders. */
class Registry
{
public:
    explicit Registry(const tl_allocator *allocator = nullptr)
    {
        types_.registry = tl_registry_create(allocator);
    }
    Registry(const Registry &) = delete;
    Registry &operator=(const Registry &) = delete;
    ~Registry() { tl_registry_destroy(types_.registry); }

    /** Adds each Class. Bases come before the classes derived from them. */
    template <class... Classes>
    Registry &add(const Classes &...added)
    {
        (added.add_to(types_), ...);
        return *this;
    }

    /** Saves every pointer to an Entry by its name in a catalog. `find(name)` takes a
     * std::string_view and gives a pointer or null, and `name_of(entry)` gives the name of a `const
     * Entry &`. Neither may throw. */
    template <class Entry, class Find, class NameOf>
    Registry &catalog(const char *name, Find find, NameOf name_of,
                      tl_missing missing = TL_MISSING_REFUSE, const char *fallback = nullptr)
    {
        auto both = std::make_shared<std::pair<Find, NameOf>>(std::move(find), std::move(name_of));
        types_.owned.push_back(both);
        tl_catalog catalog{sizeof catalog, name, nullptr, nullptr, both.get(), missing, fallback};
        catalog.find = [](void *data, const char *wanted, tl_object *entry) noexcept {
            const Entry *found = std::invoke(static_cast<std::pair<Find, NameOf> *>(data)->first,
                                             std::string_view(wanted));
            *entry = tl_object_of(found);
            return found != nullptr;
        };
        catalog.name_of = [](void *data, tl_object entry) noexcept {
            thread_local std::string text;
            const auto &[its_find, its_name_of] = *static_cast<std::pair<Find, NameOf> *>(data);
            text = std::invoke(its_name_of, *detail::as<const Entry>(entry));
            return std::invoke(its_find, std::string_view(text)) ? text.c_str() : nullptr;
        };
        tl_registry_add_catalog(types_.registry, &catalog);
        detail::Type &type = types_.storage.emplace_back();
        type.name = name;
        type.is_catalog = true;
        types_.file(type_key<Entry>(), type);
        return *this;
    }

    /** Lets a std::any hold each of these types, under the name that it would have in a variant. */
    template <class... Each>
    Registry &any()
    {
        return (any<Each>(detail::default_name<Each>()), ...);
    }

    /** The same for one type, with its name and any earlier ones after '|'. */
    template <class T>
    Registry &any(const std::string &names)
    {
        auto is_in = [](const std::any &value) { return std::any_cast<T>(&value) != nullptr; };
        auto visit = [](detail::Pass &pass, std::any &value, const detail::How &how) {
            if (pass.loads())
                value = detail::make<T>();
            if (pass.mode == detail::Mode::look)
                detail::look_inside(pass, *std::any_cast<T>(&value));
            else
                detail::visit_value(pass, nullptr, *std::any_cast<T>(&value), how);
        };
        std::string own = names.substr(0, names.find('|'));
        for (const char *other : types_.any_names)
            if (detail::is_among(own, other))
                types_.mistake =
                    "two types for std::any are called " + own + "; give each a name of its own";
        auto kept = std::make_shared<std::string>(names);
        types_.owned.push_back(kept);
        types_.any_types.push_back({is_in, visit});
        types_.any_names.push_back(kept->c_str());
        return *this;
    }

    /** The name that T was added under. */
    template <class T>
    const char *name_of() const
    {
        const detail::Type *type = types_.find(type_key<T>());
        return type ? type->name.c_str() : detail::not_added;
    }

    /** To share the registry among threads, call tl_registry_check on this first. */
    tl_registry *get() const
    {
        if (!types_.in_use) {
            for (const auto &add : std::exchange(types_.waiting, {}))
                add();
            types_.in_use = true;
        }
        return types_.registry;
    }

    /* For the layer's own use. */
    const detail::Types &types() const { return get(), types_; }

private:
    mutable detail::Types types_;
};

inline Visitor::Visitor(tl_call *call, const Registry &classes)
    : Visitor(call, detail::State::of(call, &classes.types()))
{
}

} // namespace treeline

#endif
