# Free of cmocka, so that fuzzers can use it too. Include its headers as "support/NAME.h".
add_library(treeline_support STATIC allocator.c files.c jobs.c random.c scratch.c small_stack.c source.c
    forest.c forest_check.c forest_generate.c forest_load.c forest_model.c forest_pull.c forest_rig.c)
target_include_directories(treeline_support PUBLIC ..)
target_link_libraries(treeline_support PUBLIC treeline::treeline Threads::Threads)

add_library(treeline_check STATIC check.c rig.c)
target_link_libraries(treeline_check PUBLIC treeline_support treeline_dep::cmocka)
