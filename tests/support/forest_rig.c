#include "support/forest_rig.h"

void forest_rig_open(forest_rig *rig, const forest *trees, tl_buffer file, conditions under)
{
    *rig = (forest_rig){.trees = trees, .runner = job_runner_create(under.jobs)};
    counting_allocator_init(&rig->counter);
    memory_scratch_init(&rig->storage);
    rig->scratch = under.temporary_file ? NULL : &rig->storage.scratch;
    scripted_source_init(&rig->script, file.data, file.size);
    rig->script.read_size = under.read_size;
    rig->script.again_every = under.again_every;
    rig->script.source.size = under.size_known ? file.size : 0;
}

load_result forest_rig_close(forest_rig *rig)
{
    const forest *trees = rig->trees;
    const tl_stats *stats = &rig->result.stats;
    job_runner_finish(rig->runner);
    memory_scratch_release(&rig->storage);
    FOREST_REQUIRE(trees, rig->counter.blocks == 0, "%zu blocks leaked", rig->counter.blocks);
    if (rig->result.error.status != TL_OK)
        return rig->result;

    uint64_t entities = 0;
    for (uint32_t n = 0; n < trees->count; n++)
        entities += trees->nodes[n].key != NONE;
    FOREST_REQUIRE(trees, stats->nodes == trees->count && stats->entities == entities,
                   "the statistics miscount the nodes or the entities");
    FOREST_REQUIRE(trees, stats->held == 0, "bytes are still held after the load");
    FOREST_REQUIRE(trees,
                   !rig->scratch || (stats->spilled == rig->storage.written &&
                                     stats->read_back == rig->storage.read),
                   "the statistics miscount the spill");
    return rig->result;
}

void forest_rig_note(forest_rig *rig, char event, uint64_t first, uint64_t second)
{
    const uint64_t words[] = {(uint64_t)event, first, second};
    for (size_t i = 0; i < TL_COUNT(words); i++) {
        rng mixer = rng_from_seed(rig->result.trace ^ words[i]);
        rig->result.trace = rng_next(&mixer);
    }
}

uint32_t forest_rig_next_external(forest_rig *rig, const uint64_t *awaited, size_t count)
{
    const forest *trees = rig->trees;
    FOREST_REQUIRE(trees, count > 0 && count <= FOREST_EXTERNALS, "waiting for %zu ids", count);
    uint32_t next = NONE;
    size_t open = 0;
    for (uint32_t i = 0; i < FOREST_EXTERNALS; i++) {
        if (trees->externals[i].answer == EXTERNAL_UNUSED || rig->answered[i])
            continue;
        for (size_t k = 0; k < count; k++) {
            if (awaited[k] == forest_id(trees, trees->count + i)) {
                next = i;
                open++;
            }
        }
    }
    FOREST_REQUIRE(trees, open == count, "waiting for an id that is not an open external");
    rig->answered[next] = true;
    return trees->count + next;
}
