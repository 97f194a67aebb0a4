enable_language(CXX)
set(examples ${PROJECT_SOURCE_DIR}/docs/examples)
add_subdirectory(${examples} examples)

# The tests write their files in this folder, each under names of its own.
foreach(story actors behaviour_trees ecs inventory mods patching pointer_graph releases rooms)
    treeline_test(story_${story} SOURCES ${story}_test.c)
    target_include_directories(test_story_${story} PRIVATE ${examples})
endforeach()
target_sources(test_story_actors PRIVATE actors_crowd.c)


