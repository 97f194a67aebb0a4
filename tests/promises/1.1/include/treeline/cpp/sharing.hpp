/** Part of treeline.hpp: the shared objects that a save has met. */
#ifndef TREELINE_CPP_SHARING_HPP
#define TREELINE_CPP_SHARING_HPP

#include "types.hpp"

#include <map>

namespace treeline::detail
{

/* Each pointer here leads to its whole object. A save in steps must not keep alive what the game
 * destroys, but must still know where a std::weak_ptr led before that. */
class Sharing
{
public:
    /* Keeps it alive until the save has read it. */
    void hold(std::shared_ptr<const void> whole, const Type *type)
    {
        held_.emplace_back(std::move(whole), type);
    }

    size_t size() const { return held_.size(); }

    /* A root of a save in steps. */
    void list(std::weak_ptr<const void> root) { roots_.push_back(std::move(root)); }

    bool has_roots() const { return !roots_.empty(); }

    /* Where the pointer led, if its object has gone since the save began. */
    template <class T>
    Object find_lost(const std::weak_ptr<T> &expired)
    {
        auto found = met_.find(expired);
        has_lost_ |= found == met_.end() && std::weak_ptr<T>().owner_before(expired);
        return found == met_.end() ? Object{} : found->second;
    }

    /* One that nothing else owns was made for the save. */
    bool pause(tl_call *call)
    {
        for (auto &[whole, type] : held_) {
            Object object{type, tl_object_of(whole.get())};
            if (whole.use_count() > 0 &&
                met_.try_emplace(whole, object).first->second.object != object.object)
                return fail_apart(call);
            if (whole.use_count() == 1)
                made_.push_back(std::move(whole));
            whole.reset();
        }
        held_.clear();
        return true;
    }

    /* Returns whether there is more to do. */
    bool end(tl_call *call)
    {
        constexpr size_t at_once = 256;
        std::sort(held_.begin(), held_.end(),
                  [](const auto &a, const auto &b) { return a.first.owner_before(b.first); });
        for (size_t i = 1; i < held_.size(); i++)
            if (const auto &[a, b] = std::tie(held_[i - 1].first, held_[i].first);
                !a.owner_before(b) && a != b && b.use_count() > 0)
                return fail_apart(call);
        held_.clear();
        for (size_t left = at_once; left > 0 && !(roots_.empty() && met_.empty()); left--) {
            if (roots_.empty())
                met_.erase(met_.begin());
            else if (has_lost_ && roots_.back().expired() && !met_.count(roots_.back()))
                return fail(call, TL_ERR_USAGE, nullptr,
                            "a shared root was destroyed, and a std::weak_ptr may have led to it; "
                            "give `touch` its std::shared_ptr");
            else
                roots_.pop_back();
        }
        return !roots_.empty() || !met_.empty();
    }

private:
    static bool fail_apart(tl_call *call)
    {
        return fail(call, TL_ERR_USAGE, nullptr,
                    "two std::shared_ptrs own one object but point to different ones, which would "
                    "be loaded apart");
    }

    std::vector<std::pair<std::shared_ptr<const void>, const Type *>> held_;
    std::vector<std::shared_ptr<const void>> made_;
    std::map<std::weak_ptr<const void>, Object, std::owner_less<>> met_;
    std::deque<std::weak_ptr<const void>> roots_;
    bool has_lost_ = false; /* A std::weak_ptr had expired, and its object was not known. */
};

} // namespace treeline::detail

#endif
