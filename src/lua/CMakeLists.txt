add_library(treeline_lua handle.c homes.c job.c key_path.c load.c save.c)
add_library(treeline::lua ALIAS treeline_lua)
set_target_properties(treeline_lua PROPERTIES
    EXPORT_NAME lua POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(treeline_lua PUBLIC treeline::treeline treeline_dep::lua)
target_compile_definitions(treeline_lua PRIVATE TL_EXPLICIT_SIZES)
if(BUILD_SHARED_LIBS)
    target_compile_definitions(treeline_lua PRIVATE TL_BUILDING_SHARED)
endif()
