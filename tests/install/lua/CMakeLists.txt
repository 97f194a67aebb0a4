cmake_minimum_required(VERSION 3.21)
project(game C)

add_executable(game lua_state.c)

find_package(treeline 1.0 REQUIRED COMPONENTS lua)
target_link_libraries(game PRIVATE treeline::lua)
