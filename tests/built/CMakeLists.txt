enable_language(CXX)
add_library(treeline_grove STATIC grove.c)
target_link_libraries(treeline_grove PUBLIC treeline_support)
treeline_test(built_patches SOURCES patches.c ../sweeps/trial.c LIBRARIES treeline_grove)

treeline_test(built_resuming SOURCES resuming.cpp)
target_include_directories(test_built_resuming PRIVATE ${PROJECT_SOURCE_DIR}/docs/examples)
target_compile_options(test_built_resuming PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O1>)
