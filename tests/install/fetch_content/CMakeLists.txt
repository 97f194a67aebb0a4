cmake_minimum_required(VERSION 3.21)
project(game C)

add_executable(game hello.c)

include(FetchContent)
FetchContent_Declare(treeline GIT_REPOSITORY ${TREELINE_URL} GIT_TAG main)
FetchContent_MakeAvailable(treeline)
target_link_libraries(game PRIVATE treeline::treeline)
