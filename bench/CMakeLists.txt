find_package(PNG REQUIRED)

add_library(town_world STATIC
    town/activities.c town/arena.c town/checksum.c town/classes.c town/draw.c town/generate.c
    town/plans.c town/saves.c town/tables.c town/tick.c town/visits.c town/world.c)
target_include_directories(town_world PUBLIC town)
target_link_libraries(town_world PUBLIC treeline::treeline PRIVATE PNG::PNG)

add_executable(town town/main.c)
target_link_libraries(town PRIVATE town_world)

# The measurements read /proc. The comparison with other libraries is a project of its own, in peers/.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    add_library(bench_probe STATIC probe/probe.c)
    target_include_directories(bench_probe PUBLIC probe)

    add_executable(bench_scaling
        scaling/cargo.c scaling/main.c scaling/shapes.c scaling/tiles.c scaling/towns.c)
    target_link_libraries(bench_scaling PRIVATE town_world bench_probe m)

    add_executable(bench_listing listing.c)
    target_link_libraries(bench_listing PRIVATE treeline::treeline)
endif()
