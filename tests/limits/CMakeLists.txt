# The fuzzers use the forge too. It calls the library's insides, which only the static one shows.
add_library(treeline_forge STATIC forge.c insides.c rewrite.c)
target_include_directories(treeline_forge PUBLIC .. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(treeline_forge PUBLIC treeline::static treeline_support)

treeline_test(limits SOURCES limits.c LIBRARIES treeline_forge treeline_dep::lz4)
treeline_test(long_frames SOURCES long_frames.c LIBRARIES treeline_forge LABELS threads)
treeline_test(linear SOURCES linear.c LIBRARIES treeline_forge)
treeline_test(stencil_caps SOURCES stencil_caps.c LIBRARIES treeline_forge)
