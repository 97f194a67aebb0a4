if(NOT TARGET treeline::lua)
    return()
endif()
foreach(name tables sharing)
    treeline_test(lua_${name} SOURCES ${name}.c game.c LIBRARIES treeline::lua treeline_rig LABELS lua)
endforeach()
treeline_test(lua_crossing SOURCES crossing.c game.c LIBRARIES treeline::lua treeline_rig LABELS lua
              ARGUMENTS crossing.tl)
add_dependencies(lua_tests example_lua_state)
