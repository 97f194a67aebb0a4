# Two C++ games, each saved by treeline.hpp and by cereal. bench/cpp builds this; the library's own
# build does not. The colony is left out unless EnTT is found.
cmake_minimum_required(VERSION 3.21)
project(treeline_games LANGUAGES C CXX)

option(BARE "Build without exceptions and RTTI, and so without cereal" OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-g1)

set(TREELINE_BENCH ON)
add_subdirectory(../.. treeline EXCLUDE_FROM_ALL)

function(add_game name)
    add_executable(${name} ${name}.cpp ${name}_treeline.cpp)
    target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Werror)
    target_link_libraries(${name} PRIVATE bench_frames bench_probe ${ARGN})
    if(BARE)
        target_compile_options(${name} PRIVATE -fno-exceptions -fno-rtti -DBARE)
    else()
        find_package(cereal REQUIRED)
        target_sources(${name} PRIVATE ${name}_cereal.cpp)
        target_link_libraries(${name} PRIVATE cereal::cereal)
    endif()
endfunction()

add_game(army)
find_package(EnTT QUIET)
if(EnTT_FOUND)
    add_game(colony EnTT::EnTT)
endif()
