/** Part of treeline.hpp: enums, std::optional, std::variant and the units of std::chrono. */
#ifndef TREELINE_CPP_CHOICES_HPP
#define TREELINE_CPP_CHOICES_HPP

#include "references.hpp"

#include <limits>
#include <numeric>

namespace treeline::detail
{

/* ---- Enums ---- */

template <class T>
const auto &names_of()
{
    static const auto names = treeline_names(For<T>{});
    return names;
}

template <class T, class P>
bool visit_enum(P &pass, const char *name, T &value, const How &how)
{
    if constexpr (has<Names, T>) {
        return pass.named(name, value, std::data(names_of<T>()), std::size(names_of<T>()));
    } else {
        if constexpr (!is_direct<P>) {
            if (const Type *target = pass.state.template find_handle<T>())
                return visit_handle(pass, name, value, how, *target);
            if (how.values)
                return pass.named(name, value, how.values, how.count);
        }
        auto number = static_cast<std::underlying_type_t<T>>(value);
        bool visited = pass.number(name, number);
        if (pass.loads())
            value = static_cast<T>(number);
        return visited;
    }
}

/* ---- Optionals ---- */

/* It can be saved as null itself, so an optional puts it in a list. */
template <class T>
constexpr bool may_be_null()
{
    if constexpr (form_of<T> == Form::converted)
        return may_be_null<SavedAs<T>>();
    else
        return form_of<T> == Form::optional || form_of<T> == Form::unique ||
               form_of<T> == Form::any || std::is_same_v<T, std::monostate>;
}

template <class T, class P>
bool visit_optional(P &pass, const char *name, std::optional<T> &value, const How &how)
{
    tl_type saved = pass.peek(name);
    if (saved == TL_TYPE_NULL)
        value.reset();
    if (saved == TL_TYPE_ABSENT || saved == TL_TYPE_NULL || (!pass.loads() && !value))
        return pass.null(name);
    if (!value) {
        if constexpr (std::is_default_constructible_v<T>)
            value.emplace();
        else
            value.emplace(make<T>());
    }

    if (!may_be_null<T>() || (pass.loads() && saved != TL_TYPE_LIST))
        return visit_value(pass, name, *value, how);
    return pass.begin_tuple(name, 1) && (visit_value(pass, nullptr, *value, how), pass.end());
}

/* ---- Variants ---- */

template <class T>
std::string default_name();

template <class... Parts>
std::string default_names(const char *start, List<Parts...> /*parts*/)
{
    std::string names;
    ((names += (names.empty() ? "" : ",") + default_name<Parts>()), ...);
    return start + ('<' + names + '>');
}

template <class T>
using ArgumentsOf = decltype(arguments_of(static_cast<T *>(nullptr)));

/* Of a template's arguments, it keeps those that every compiler spells alike. */
inline std::string without_spellings(const std::string &name)
{
    size_t at = name.find('<');
    if (at == std::string::npos)
        return name;
    std::string kept = name.substr(0, at + 1);
    for (size_t end; (end = name.find_first_of("<,>", ++at)) != std::string::npos; at = end) {
        std::string word = name.substr(at, end - at);
        if (word != "float" && word != "double")
            word.erase(std::min(word.find_first_not_of("0123456789"), word.size()));
        kept += word.empty() || kept.back() == '<' ? word : ',' + word;
    }
    return kept + '>';
}

template <class T>
constexpr Form form_if_complete()
{
    if constexpr (has<Complete, T>)
        return form_of<T>;
    else
        return Form::unsupported;
}

/* Types that load each other's saves have one name, and it is the same under every compiler. */
template <class T>
std::string default_name()
{
    constexpr Form form = form_if_complete<T>();
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, char>)
        return name_of_type<T>();
    else if constexpr (form == Form::number)
        return (std::is_floating_point_v<T> ? "f"
                : std::is_signed_v<T>       ? "i"
                                            : "u") +
               std::to_string(8 * sizeof(T));
    else if constexpr (form == Form::text)
        return "text";
    else if constexpr (form == Form::array || form == Form::sequence || form == Form::set)
        return default_names("list", parts_of<T>());
    else if constexpr (form == Form::map || form == Form::variant || form == Form::tuple)
        return default_names(form == Form::map     ? "map"
                             : form == Form::tuple ? "tuple"
                                                   : "variant",
                             parts_of<T>());
    else if constexpr (form == Form::optional)
        return default_name<Item<T>>();
    else if constexpr (form == Form::pointer)
        return default_name<Pointee<T>>() + '*';
    else if constexpr (form == Form::unique || form == Form::shared)
        return (form == Form::unique     ? "unique<"
                : is_a<T, std::weak_ptr> ? "weak<"
                                         : "shared<") +
               default_name<std::remove_cv_t<typename T::element_type>>() + '>';
    else if constexpr (is_a<T, std::chrono::duration> || is_a<T, std::chrono::time_point>)
        return is_a<T, std::chrono::duration> ? "duration" : "time";
    else if constexpr (has<ArgumentsOf, T>)
        return default_names(name_of_type<T>().substr(0, name_of_type<T>().find('<')).c_str(),
                             ArgumentsOf<T>{});
    else
        return without_spellings(name_of_type<T>());
}

template <class... Cases>
struct CaseNames {
    using Variant = std::variant<Cases...>;

    std::array<std::string, sizeof...(Cases)> own;
    std::array<const char *, sizeof...(Cases)> names{};
    const char *clash = nullptr;

    CaseNames()
    {
        if constexpr (has<Names, Variant>) {
            static_assert(std::tuple_size_v<Names<Variant>> == sizeof...(Cases),
                          "give the variant one name for each alternative");
            names = names_of<Variant>();
        } else {
            own = {default_name<Cases>()...};
        }
        for (size_t i = 0; i < names.size(); i++) {
            if (names[i])
                own[i].assign(names[i], std::strcspn(names[i], "|"));
            else
                names[i] = own[i].c_str();
            clash = std::count(own.begin(), own.end(), own[i]) > 1 ? own[i].c_str() : clash;
        }
    }
};

template <size_t index, class Variant, class P>
void visit_case(P &pass, Variant &value, const How &how)
{
    using T = std::variant_alternative_t<index, Variant>;
    if (value.index() != index) {
        if constexpr (std::is_default_constructible_v<T>)
            value.template emplace<index>();
        else
            value.template emplace<index>(make<T>());
    }
    visit_value(pass, nullptr, *std::get_if<index>(&value), how);
}

template <class P, class... Cases, size_t... indexes>
bool visit_variant(P &pass, const char *name, std::variant<Cases...> &value, How how,
                   std::index_sequence<indexes...> /*all*/)
{
    const char *const *names = std::exchange(how.cases, nullptr);
    if (names && how.count != sizeof...(Cases))
        return pass.fail(TL_ERR_USAGE, name, "give the variant one name for each alternative");
    if (!names) {
        static const CaseNames<Cases...> cases;
        if (cases.clash)
            return pass.fail(TL_ERR_USAGE, name,
                             std::string("two alternatives of the variant are called ") +
                                 cases.clash +
                                 "; pass a name for each, as in v.field(\"state\", state, "
                                 "{\"idle\", \"busy\"})");
        names = cases.names.data();
    }
    size_t index = value.index();
    constexpr bool may_be_empty = (size_t{std::is_same_v<Cases, std::monostate>} + ...) == 1;
    [[maybe_unused]] bool is_there =
        may_be_empty && !is_direct<P> && pass.loads() && pass.peek(name);
    if (!pass.begin_case(name, names, sizeof...(Cases), index,
                         may_be_empty ? TL_UNKNOWN_KEEP : TL_UNKNOWN_SKIP)) {
        if constexpr (may_be_empty)
            if (is_there)
                value.template emplace<std::monostate>();
        return false;
    }
    (void)((index == indexes && (visit_case<indexes>(pass, value, how), true)) || ...);
    return pass.end();
}

/* ---- std::any: null, or a union of the registry's types ---- */

inline bool visit_any(Pass &pass, const char *name, std::any &value, const How &how)
{
    static const Types none;
    const Types &types = pass.state.types ? *pass.state.types : none;
    tl_type saved = pass.peek(name);
    if (pass.loads() && saved != TL_TYPE_ABSENT)
        value.reset();
    if (pass.loads() ? saved == TL_TYPE_NULL : !value.has_value())
        return pass.null(name);
    size_t index = 0;
    while (!pass.loads() && index < types.any_types.size() && !types.any_types[index].is_in(value))
        index++;
    if (!pass.loads() && index == types.any_types.size())
        return pass.fail(TL_ERR_USAGE, name,
                         "a std::any holds a type that was not given to Registry::any" +
                             hint_at_type(value));
    if (!pass.begin_case(name, types.any_names.data(), types.any_names.size(), index,
                         TL_UNKNOWN_KEEP))
        return false;
    types.any_types[index].visit(pass, value, how);
    return pass.end();
}

/* ---- Durations. Each is a union whose case is its unit, so that the unit can change. ---- */

struct Unit {
    intmax_t num;
    intmax_t den;
};

inline constexpr Unit units[] = {{1, 1000000000}, {1, 1000000}, {1, 1000}, {1, 1},
                                 {60, 1},         {3600, 1},    {86400, 1}};

template <class Period>
struct Units {
    std::string own = std::to_string(Period::num) + '/' + std::to_string(Period::den) + " s";
    std::array<const char *, std::size(units) + 1> names{"ns",  "us", "ms", "s",
                                                         "min", "h",  "d",  own.c_str()};

    static constexpr size_t index()
    {
        size_t i = 0;
        while (i < std::size(units) && (units[i].num != Period::num || units[i].den != Period::den))
            i++;
        return i;
    }
};

/* Loads a count of `unit`s, which must be a whole number of the duration's own unless that is a
 * float. */
template <class Rep, class Period>
void convert_count(Pass &pass, const char *name, Rep &count, Unit unit)
{
    double rough = 0;
    int64_t exact = 0;
    intmax_t above = std::gcd(unit.num, Period::num);
    intmax_t below = std::gcd(unit.den, Period::den);
    Unit factor[] = {{unit.num / above, unit.den / below},
                     {Period::den / below, Period::num / above}};
    if constexpr (std::is_floating_point_v<Rep>) {
        bool is_integer = pass.peek(nullptr) == TL_TYPE_INT;
        if (is_integer ? pass.number(nullptr, exact) : pass.number(nullptr, rough))
            count = static_cast<Rep>(
                (rough + static_cast<double>(exact)) * static_cast<double>(factor[0].num) *
                static_cast<double>(factor[1].num) /
                (static_cast<double>(factor[0].den) * static_cast<double>(factor[1].den)));
    } else if (pass.number(nullptr, exact)) {
        bool fits = exact % factor[0].den == 0 && exact / factor[0].den % factor[1].den == 0;
        exact = exact / factor[0].den / factor[1].den;
        for (const Unit &each : factor) {
            fits = fits && exact <= INT64_MAX / each.num && exact >= INT64_MIN / each.num;
            exact = fits ? exact * each.num : 0;
        }
        count = static_cast<Rep>(exact);
        if (!fits || static_cast<int64_t>(count) != exact || (exact < 0 && !std::is_signed_v<Rep>))
            pass.fail(TL_ERR_RANGE, name,
                      "the saved duration is no whole number of the new unit, or does not fit");
    }
}

template <class Rep, class Period, class P>
bool visit_duration(P &pass, const char *name, std::chrono::duration<Rep, Period> &value)
{
    static const Units<Period> known;
    constexpr size_t own = Units<Period>::index();
    size_t index = own;
    Rep count = value.count();
    if (!pass.begin_case(name, known.names.data(), known.names.size(), index, TL_UNKNOWN_REFUSE))
        return false;
    if (index == own || index >= std::size(units)) // NOLINT(misc-redundant-expression)
        pass.number(nullptr, count);
    else if constexpr (is_direct<P>)
        pass.fail();
    else
        convert_count<Rep, Period>(pass, name, count, units[index]);
    if (pass.loads())
        value = std::chrono::duration<Rep, Period>(count);
    return pass.end();
}

} // namespace treeline::detail

#endif
