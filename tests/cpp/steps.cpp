// A save in steps of objects that share and own each other.
#include "game.hpp"

namespace
{

struct Flag {
    int colour = 0;
};
struct Unit {
    int health = 0;
    std::shared_ptr<Flag> flag;
    std::weak_ptr<Unit> enemy;
    std::weak_ptr<Flag> goal;
    std::weak_ptr<Unit> fallen;
};
TREELINE_MEMBERS(Flag, colour)
TREELINE_MEMBERS(Unit, health, flag, enemy, goal, fallen)

using Units = std::vector<std::shared_ptr<Unit>>;

// Each has a flag of its own, and is after the next one and the flag before.
Units muster()
{
    Units units(6);
    for (size_t i = 0; i < units.size(); i++)
        units[i] = std::make_shared<Unit>(
            Unit{int(i), std::make_shared<Flag>(Flag{int(10 + i)}), {}, {}, {}});
    for (size_t i = 0; i < units.size(); i++) {
        units[i]->enemy = units[(i + 1) % 6];
        units[i]->goal = units[(i + 5) % 6]->flag;
    }
    units[0]->fallen = std::make_shared<Unit>();
    return units;
}

void what_dies_after_its_notice_is_saved_and_not_kept_alive(void **)
{
    Release<> game{Class<Unit>(), Class<Flag>()};
    for (int steps = 0; steps < 90; steps++) {
        Units units = muster();
        Save file;
        game.save_options.check_notices = steps % 2;
        treeline::Saver saver(file.sink(), game.classes, game.save_options);
        saver.begin_trees("units", units);
        for (int i = 0; i < steps / 2; i++)
            saver.step(0);
        saver.touch(units[4]->flag);
        units[4]->flag->colour = 0;
        saver.touch(units[2]);
        units[2] = std::make_shared<Unit>();
        saver.touch(*units[2]);
        assert_true(units[1]->enemy.expired() && units[3]->goal.expired());
        while (saver.step(0) == TL_MORE)
            continue;
        assert_true(saver.progress() == 1);
        assert_ok(saver.commit(&game.error), &game.error);

        Units loaded;
        assert_ok(game.load(file, loaded), &game.error);
        assert_int_equal(loaded.size(), 6);
        for (size_t i = 0; i < 6; i++) {
            assert_true(loaded[i]->health == int(i) && loaded[i]->flag->colour == int(10 + i));
            assert_true(loaded[i]->enemy.lock() == loaded[(i + 1) % 6]);
            assert_true(loaded[i]->goal.lock() == loaded[(i + 5) % 6]->flag);
        }
    }
}

void a_weak_pointer_is_not_lost_to_a_notice_by_plain_pointer(void **)
{
    Release<> game{Class<Unit>(), Class<Flag>()};
    Units units = muster();
    Save file;
    treeline::Saver saver(file.sink(), game.classes);
    saver.begin_trees(units);
    saver.touch(units[2].get());
    units[2].reset();
    assert_false(saver.commit(&game.error));
    assert_error(&game.error, TL_ERR_USAGE, "give `touch` its std::shared_ptr");
}

void a_shared_object_that_changes_needs_its_own_notice(void **)
{
    Release<> game{Class<Unit>(), Class<Flag>()};
    Units units = muster();
    Save file;
    game.save_options.check_notices = true;
    treeline::Saver saver(file.sink(), game.classes, game.save_options);
    saver.begin_trees(units);
    units[3]->flag->colour++;
    assert_false(saver.commit(&game.error));
    assert_error(&game.error, TL_ERR_USAGE, "Flag", "colour", "without a notice");
}

} // namespace

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_dies_after_its_notice_is_saved_and_not_kept_alive),
        cmocka_unit_test(a_weak_pointer_is_not_lost_to_a_notice_by_plain_pointer),
        cmocka_unit_test(a_shared_object_that_changes_needs_its_own_notice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
