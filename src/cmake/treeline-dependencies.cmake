# Finds the libraries that Treeline uses, for its own build and for the installed package.

# treeline_find(MISSING NAME...)
#
# Makes the target treeline_dep::NAME for each name, unless the project has made it already. Sets
# MISSING to words that say what was not found and how to get it, or to nothing.
function(treeline_find missing)
    #        title and pkg-config module, header, library, Debian package
    set(cbor libcbor cbor.h cbor libcbor-dev)
    set(lz4 liblz4 lz4frame.h lz4 liblz4-dev)
    set(yajl yajl yajl/yajl_parse.h yajl libyajl-dev)
    set(png libpng png.h png libpng-dev)
    set(cmocka cmocka cmocka.h cmocka libcmocka-dev)
    set(lua "Lua 5.4" liblua5.4-dev)

    set(titles "")
    set(packages "")
    foreach(name IN LISTS ARGN)
        if(TARGET treeline_dep::${name})
            continue()
        elseif(name MATCHES "^lua$")
            treeline_import_lua()
        else()
            treeline_import(${name} ${${name}})
        endif()
        if(NOT TARGET treeline_dep::${name})
            list(GET ${name} 0 title)
            list(GET ${name} -1 package)
            list(APPEND titles "${title}")
            list(APPEND packages ${package})
        endif()
    endforeach()

    set(${missing} "" PARENT_SCOPE)
    if(titles)
        list(JOIN titles " and " titles)
        list(JOIN packages " and " packages)
        set(${missing} "${titles}. On Debian or Ubuntu, install ${packages}." PARENT_SCOPE)
    endif()
endfunction()

# The libraries' own CMake packages are absent or broken in some versions, so they are not used.
function(treeline_import name module header library)
    find_package(PkgConfig QUIET)
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(TREELINE_PC_${name} QUIET ${module})
    endif()
    find_path(TREELINE_${name}_INCLUDE ${header} HINTS ${TREELINE_PC_${name}_INCLUDE_DIRS})
    find_library(TREELINE_${name}_LIBRARY NAMES ${library} lib${library}
                 HINTS ${TREELINE_PC_${name}_LIBRARY_DIRS})
    if(TREELINE_${name}_INCLUDE AND TREELINE_${name}_LIBRARY)
        add_library(treeline_dep::${name} UNKNOWN IMPORTED GLOBAL)
        set_target_properties(treeline_dep::${name} PROPERTIES
            IMPORTED_LOCATION "${TREELINE_${name}_LIBRARY}"
            INTERFACE_INCLUDE_DIRECTORIES "${TREELINE_${name}_INCLUDE}")
    endif()
endfunction()

# Lua's names differ on every system, and CMake knows them.
function(treeline_import_lua)
    find_package(Lua 5.4 EXACT QUIET)
    if(LUA_FOUND)
        add_library(treeline_dep::lua INTERFACE IMPORTED GLOBAL)
        set_target_properties(treeline_dep::lua PROPERTIES
            INTERFACE_LINK_LIBRARIES "${LUA_LIBRARIES}"
            INTERFACE_INCLUDE_DIRECTORIES "${LUA_INCLUDE_DIR}")
    endif()
endfunction()
