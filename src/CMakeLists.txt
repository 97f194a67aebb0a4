find_package(PkgConfig QUIET)
find_package(Threads REQUIRED)

# Makes the imported target treeline_dep::NAME, through pkg-config or else a plain search.
function(treeline_find name module header library package)
    if(TARGET treeline_dep::${name})
        return()
    endif()
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(PC_${name} QUIET ${module})
    endif()
    find_path(TREELINE_${name}_INCLUDE ${header} HINTS ${PC_${name}_INCLUDE_DIRS})
    find_library(TREELINE_${name}_LIBRARY ${library} HINTS ${PC_${name}_LIBRARY_DIRS})
    if(NOT TREELINE_${name}_INCLUDE OR NOT TREELINE_${name}_LIBRARY)
        message(FATAL_ERROR "Treeline needs ${module}. On Debian or Ubuntu, install ${package}.")
    endif()
    add_library(treeline_dep::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(treeline_dep::${name} PROPERTIES
        IMPORTED_LOCATION ${TREELINE_${name}_LIBRARY}
        INTERFACE_INCLUDE_DIRECTORIES ${TREELINE_${name}_INCLUDE})
endfunction()

treeline_find(cbor libcbor cbor.h cbor libcbor-dev)
treeline_find(lz4 liblz4 lz4frame.h lz4 liblz4-dev)
set(dependencies treeline_dep::cbor treeline_dep::lz4 Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS
     base/*.c requests/*.c format/*.c stream/*.c pending/*.c classes/*.c objects/*.c slots/*.c)
if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_posix\\.c$")
else()
    list(FILTER sources EXCLUDE REGEX "_win32\\.c$")
endif()

add_library(treeline_objects OBJECT ${sources})
set_target_properties(treeline_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(treeline_objects PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(treeline_objects PRIVATE ${dependencies})
target_compile_definitions(treeline_objects PRIVATE
    TL_BUILDING_SHARED TLI_VERSION="${PROJECT_VERSION}" TLI_FAST_PATH=$<BOOL:${TREELINE_FAST_PATH}>)

add_library(treeline_static STATIC $<TARGET_OBJECTS:treeline_objects>)
add_library(treeline_shared SHARED $<TARGET_OBJECTS:treeline_objects>)
foreach(kind static shared)
    target_include_directories(treeline_${kind} PUBLIC
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(treeline_${kind} PRIVATE ${dependencies})
    add_library(treeline::${kind} ALIAS treeline_${kind})
endforeach()
set_target_properties(treeline_shared PROPERTIES
    OUTPUT_NAME treeline VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(NOT MSVC)
    set_target_properties(treeline_static PROPERTIES OUTPUT_NAME treeline)
endif()

if(BUILD_SHARED_LIBS)
    add_library(treeline::treeline ALIAS treeline_shared)
else()
    add_library(treeline::treeline ALIAS treeline_static)
endif()
