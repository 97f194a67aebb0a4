# A project that knows only C++, and has tests and install rules of its own.
cmake_minimum_required(VERSION 3.21)
project(game CXX)
enable_testing()

add_executable(game shops.cpp)
install(TARGETS game)

add_subdirectory(treeline)
target_link_libraries(game PRIVATE treeline::treeline)
