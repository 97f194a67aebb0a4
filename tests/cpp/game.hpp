// A registry and a save in memory.
#ifndef CPP_GAME_HPP
#define CPP_GAME_HPP

#include <treeline.hpp>

#include "support/check.h"

using treeline::Class;
using treeline::Visitor;

struct Save {
    Save() = default;
    Save(const Save &) = delete;
    Save &operator=(const Save &) = delete;
    ~Save() { tl_buffer_release(&file); }

    tl_sink sink()
    {
        tl_buffer_release(&file);
        tl_sink sink{};
        sink.buffer = &file;
        return sink;
    }

    tl_source source() const
    {
        tl_source source{};
        source.data = file.data;
        source.size = file.size;
        return source;
    }

    std::string bytes() const { return {static_cast<const char *>(file.data), file.size}; }

    tl_buffer file{};
};

template <class Context = void>
struct Release {
    template <class... Classes>
    explicit Release(const Classes &...all)
    {
        classes.add(all...);
    }

    template <class... Roots>
    bool save(Save &to, const Roots &...roots)
    {
        treeline::Saver saver(to.sink(), classes, save_options, context);
        (saver.add_tree(roots), ...);
        return saver.commit(&error);
    }

    template <class... Places>
    bool load(const Save &from, Places &&...places)
    {
        treeline::Loader loader(from.source(), classes, load_options, context);
        (loader.into(std::forward<Places>(places)), ...);
        return loader.run(&error);
    }

    treeline::Registry classes;
    Context *context = nullptr;
    tl_save_options save_options{};
    tl_load_options load_options{};
    tl_error error{};
};

// Its `visit` is whatever the test says, which spares compiling a class for each type.
struct Script {
    void visit(Visitor &v) { run(v); }

    std::function<void(Visitor &)> run;
};

template <class T>
Script field(T &value)
{
    return {[&value](Visitor &v) { v.field("value", value); }};
}

// Saves one script, and loads that into another.
struct Scripts : Release<> {
    Scripts() : Release(Class<Script>()) {}

    bool convert(const Script &from, Script to) { return save(file, from) && load(file, to); }

    Save file;
};

#endif
