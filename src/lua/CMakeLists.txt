find_package(Lua 5.4 EXACT QUIET)
if(NOT LUA_FOUND)
    message(FATAL_ERROR "treeline::lua needs Lua 5.4. On Debian or Ubuntu, install liblua5.4-dev; "
                        "or configure with -DTREELINE_LUA=OFF.")
endif()

add_library(treeline_lua handle.c job.c load.c save.c)
add_library(treeline::lua ALIAS treeline_lua)
set_target_properties(treeline_lua PROPERTIES
    EXPORT_NAME lua POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(treeline_lua SYSTEM PUBLIC ${LUA_INCLUDE_DIR})
target_link_libraries(treeline_lua PUBLIC treeline::treeline ${LUA_LIBRARIES})
if(BUILD_SHARED_LIBS)
    target_compile_definitions(treeline_lua PRIVATE TL_BUILDING_SHARED)
endif()
