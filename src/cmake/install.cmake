# What `cmake --install` copies. Every path in it is relative, so that an install can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/treeline)
get_target_property(library treeline::treeline ALIASED_TARGET)

# Sets `variable` to the way from one folder of the install to another.
function(treeline_way variable from to)
    cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
    cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
    cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from})
    set(${variable} ${to} PARENT_SCOPE)
endfunction()

# Lets `target`, installed in `folder`, find the shared library wherever the install is.
function(treeline_find_library_from target folder)
    if(BUILD_SHARED_LIBS)
        treeline_way(way ${folder} ${CMAKE_INSTALL_LIBDIR})
        set(origin "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>")
        set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${origin}/${way})
    endif()
endfunction()

# Installs a library, with its file of targets for CMake and NAME.pc for pkg-config.
function(treeline_install_library target name)
    install(TARGETS ${target} EXPORT ${name}-targets
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT ${name}-targets NAMESPACE treeline:: DESTINATION ${package_folder})

    set(folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
    treeline_way(to_headers ${folder} ${CMAKE_INSTALL_INCLUDEDIR})
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.pc.in ${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${folder})
endfunction()

# What pkg-config must add for the static library, with or without --static.
set(requires "")
set(threads "")
if(NOT BUILD_SHARED_LIBS)
    set(requires "libcbor liblz4")
    if(NOT WIN32)
        set(threads -pthread)
    endif()
endif()

treeline_install_library(${library} treeline)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} PATTERN lua.h EXCLUDE)

set(lua_version "${TREELINE_LUA_VERSION}")
if(NOT lua_version)
    set(lua_version "${TREELINE_LUA_FOUND_VERSION}")
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/treeline-config.cmake.in treeline-config.cmake @ONLY)
write_basic_package_version_file(treeline-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/treeline-config.cmake
              ${PROJECT_BINARY_DIR}/treeline-config-version.cmake
              ${CMAKE_CURRENT_LIST_DIR}/treeline-dependencies.cmake
        DESTINATION ${package_folder})

if(TARGET treeline_lua)
    treeline_find_library_from(treeline_lua ${CMAKE_INSTALL_LIBDIR})
    treeline_install_library(treeline_lua treeline-lua)
    install(FILES include/treeline/lua.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/treeline)
endif()

if(TARGET treeline_tool)
    treeline_find_library_from(treeline_tool ${CMAKE_INSTALL_BINDIR})
    install(TARGETS treeline_tool)
    install(FILES src/tool/treeline.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
