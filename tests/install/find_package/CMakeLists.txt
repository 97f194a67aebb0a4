cmake_minimum_required(VERSION 3.21)
project(game C)

add_executable(game hello.c)

find_package(treeline 1.0 REQUIRED)
target_link_libraries(game PRIVATE treeline::treeline)
