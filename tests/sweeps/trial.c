#include "sweeps/trial.h"

#include "support/check.h"

#include <string.h>

static const struct {
    const char *name;
    tl_status status;
    const char *words;
} faults[] = {[FAULT_ALLOCATION] = {"allocation", TL_ERR_MEMORY, "memory"},
              [FAULT_ALL_ALLOCATIONS] = {"every allocation from", TL_ERR_MEMORY, "memory"},
              [FAULT_READ] = {"read", TL_ERR_IO, "source"},
              [FAULT_WRITE] = {"write", TL_ERR_IO, ""},
              [FAULT_SPILL] = {"spill call", TL_ERR_IO, "scratch"},
              [FAULT_CALLBACK] = {"callback", TL_ERR_CALLBACK, "on strike"},
              [FAULT_CANCEL] = {"cancel at step", TL_ERR_CANCELLED, "cancel"}};

size_t trial_turn(const trial *test, fault kind)
{
    return test->kind == kind ? test->turn : 0;
}

const tl_source *trial_source(trial *test, tl_buffer file)
{
    const tl_source *source = scripted_source_init(&test->script, file.data, file.size);
    test->script.read_size = 1 + file.size / 24;
    test->script.fail_at = trial_turn(test, FAULT_READ);
    return source;
}

static bool take_turn_to_write(trial *test)
{
    size_t turn = trial_turn(test, FAULT_WRITE);
    assert_true(turn == 0 || test->writes < turn);
    test->struck |= ++test->writes == turn;
    return test->writes != turn;
}

static bool write_bytes(void *user, const void *data, size_t size)
{
    trial *test = user;
    for (size_t i = 0; i < size; i++)
        test->digest = test->digest * 31 + ((const uint8_t *)data)[i];
    return take_turn_to_write(test);
}

static bool commit(void *user, const char *temporary, const char *path)
{
    (void)temporary, (void)path;
    trial *test = user;
    return test->committed = take_turn_to_write(test);
}

static bool run_trial(trial *test, operation *run, fault kind, size_t turn)
{
    *test = (trial){
        .kind = kind, .turn = turn, .sink = {.write = write_bytes, .commit = commit, .user = test}};
    test->allocator = counting_allocator_init(&test->counter);
    test->counter.keep_failing = kind == FAULT_ALL_ALLOCATIONS;
    test->counter.fail_at =
        trial_turn(test, FAULT_ALLOCATION) + trial_turn(test, FAULT_ALL_ALLOCATIONS);
    test->scratch = memory_scratch_init(&test->storage);
    test->storage.fail_at = trial_turn(test, FAULT_SPILL);
    bool succeeded = run(test);
    memory_scratch_release(&test->storage);
    test->struck |= test->counter.failures > 0 || test->script.failed || test->storage.failed;
    if (test->counter.blocks > 0)
        fail_msg("%s %zu: %zu blocks leak after \"%s\"", faults[kind].name, turn,
                 test->counter.blocks, test->error.message);
    return succeeded;
}

void sweep(operation *run, fault kind, size_t fewest)
{
    trial sound;
    trial test;
    assert_ok(run_trial(&sound, run, kind, 0), &sound.error);
    size_t turn = 1;
    for (; !run_trial(&test, run, kind, turn); turn++) {
        if (!test.struck || test.committed || test.error.status != faults[kind].status ||
            !strstr(test.error.message, faults[kind].words))
            fail_msg("%s %zu: %s, \"%s\"", faults[kind].name, turn,
                     tl_status_name(test.error.status), test.error.message);
    }
    if (test.struck)
        fail_msg("%s %zu: the failure was not reported", faults[kind].name, turn);
    assert_int_equal(test.digest, sound.digest);
    assert_at_most(fewest, turn - 1);
}

void sweep_allocations(operation *run, size_t fewest)
{
    sweep(run, FAULT_ALLOCATION, fewest);
    sweep(run, FAULT_ALL_ALLOCATIONS, fewest);
}
