find_package(PNG REQUIRED)

add_library(bench_common STATIC common/arena.c common/require.c common/shortest.c)
target_include_directories(bench_common PUBLIC common)
target_link_libraries(bench_common PUBLIC treeline::treeline)

add_library(town_world STATIC
    town/activities.c town/checksum.c town/classes.c town/draw.c town/autosave.c
    town/generate.c
    town/plans.c town/saves.c town/tables.c town/tick.c town/visits.c town/world.c)
target_include_directories(town_world PUBLIC town)
target_link_libraries(town_world PUBLIC bench_common PRIVATE PNG::PNG)

add_executable(town town/main.c)
target_link_libraries(town PRIVATE town_world)

# The measurements read /proc. The comparison with other libraries is a project of its own, in peers/.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    add_library(bench_probe STATIC probe/probe.c)
    target_include_directories(bench_probe PUBLIC probe)

    add_executable(bench_scaling
        scaling/cargo.c scaling/main.c scaling/ordeals.c scaling/shapes.c scaling/tiles.c
        scaling/towns.c)
    target_link_libraries(bench_scaling PRIVATE town_world bench_probe m)

    add_executable(bench_listing listing.c)
    target_link_libraries(bench_listing PRIVATE treeline::treeline)

    add_library(bench_frames STATIC common/frames.c)
    target_link_libraries(bench_frames PUBLIC bench_common PRIVATE treeline_dep::lz4)

    add_library(worlds STATIC
        driver/systems.c driver/world.c
        agents/checksum.c agents/classes.c agents/generate.c agents/load_by_hand.c agents/names.c
        agents/patched.c agents/release.c agents/save_by_hand.c agents/tables.c
        scene/checksum.c scene/classes.c scene/engine.c scene/fields.c scene/generate.c
        scene/linker.c scene/load_by_hand.c scene/parts.c scene/patched.c scene/save_by_hand.c)
    target_include_directories(worlds PUBLIC .)
    target_link_libraries(worlds PUBLIC bench_frames)

    add_executable(bench_worlds driver/measure.c)
    target_link_libraries(bench_worlds PRIVATE worlds bench_probe)

    add_executable(bench_fields
        field_cases/callbacks.c field_cases/changes.c field_cases/kinds.c field_cases/main.c
        field_cases/match.c field_cases/options.c field_cases/passes.c field_cases/sample.c
        field_cases/streams.c field_cases/trial.c field_cases/visits.c)
    target_link_libraries(bench_fields PRIVATE bench_common)
endif()
