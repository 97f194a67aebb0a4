// Fails each `new` of a save and of a load in turn.
#include "game.hpp"
#include "realm.hpp"

#include <cstdlib>

namespace
{

size_t countdown = 0;

// Returns whether `action` got as far as the failure.
template <class Action>
bool fail_at(size_t call, tl_error &error, const Action &action)
{
    bool succeeded = false;
    error.status = TL_ERR_MEMORY;
    countdown = call;
    try {
        succeeded = action();
    } catch (const std::bad_alloc &) {
    }
    bool reached = std::exchange(countdown, 0) == 0;
    assert_status(error.status, succeeded ? TL_OK : TL_ERR_MEMORY);
    assert_true(succeeded || reached);
    return reached;
}

void running_out_of_memory_is_an_error_and_leaks_no_object(void **)
{
    treeline::Registry classes;
    describe_realm(classes);
    Realm realm;
    realm.settle();
    int alive = Manor::alive;
    Save file;
    tl_error error;
    assert_ok(realm.save(classes, file.file, error), &error);
    size_t call = 1;
    for (Save failed; fail_at(
             call, error, [&] { return failed.sink(), realm.save(classes, failed.file, error); });)
        call++;
    assert_true(call > 2);
    for (bool reached = (call = 1); reached; call++) {
        {
            Realm loaded;
            reached = fail_at(call, error, [&] { return loaded.load(classes, file.file, error); });
        }
        assert_int_equal(Manor::alive, alive);
    }
    assert_true(call > 20);
}

void a_load_that_fails_at_its_end_leaves_no_circle_behind(void **)
{
    Release<> game{
        Class<Manor>().finish([](tl_call *call, Manor &) { tl_call_fail(call, "late"); }),
        Class<Castle, Manor>()};
    Save file;
    {
        Realm realm;
        realm.settle();
        assert_ok(game.save(file, realm.manors), &game.error);
        std::vector<std::shared_ptr<Manor>> loaded;
        assert_false(game.load(file, loaded));
    }
    assert_int_equal(Manor::alive, 0);
}

} // namespace

[[gnu::noinline]] void *operator new(size_t size)
{
    void *block = countdown && --countdown == 0 ? nullptr : std::malloc(size);
    return block ? block : throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void *block) noexcept
{
    std::free(block);
}

[[gnu::noinline]] void operator delete(void *block, size_t /*size*/) noexcept
{
    std::free(block);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(running_out_of_memory_is_an_error_and_leaks_no_object),
        cmocka_unit_test(a_load_that_fails_at_its_end_leaves_no_circle_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
