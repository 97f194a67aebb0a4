treeline_find(missing cbor lz4)
if(missing)
    message(FATAL_ERROR "Treeline needs ${missing}")
endif()
find_package(Threads REQUIRED)
set(dependencies treeline_dep::cbor treeline_dep::lz4 Threads::Threads)

# Sets `variable` to the files that match the patterns, without those of the other platform.
function(treeline_sources variable)
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    if(WIN32)
        list(FILTER files EXCLUDE REGEX "_posix\\.c$")
    else()
        list(FILTER files EXCLUDE REGEX "_win32\\.c$")
    endif()
    set(${variable} ${files} PARENT_SCOPE)
endfunction()

treeline_sources(sources
    base/*.c cbor/*.c format/*.c references/*.c stream/*.c pending/*.c classes/*.c kept/*.c
    load/*.c save/*.c visit/*.c slots/*.c salvage/*.c catalog/*.c)

function(treeline_compile name)
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${sources})
    set_target_properties(${name} PROPERTIES
        POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
    target_include_directories(${name} PRIVATE . ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(${name} PRIVATE ${dependencies})
    target_compile_definitions(${name} PRIVATE TL_EXPLICIT_SIZES) # Callers may be of any release.
    # gcc packs neighbouring stores into vectors, by way of the stack, which stalls the node loops.
    target_compile_options(${name} PRIVATE $<$<C_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
endfunction()

# A DLL needs objects of its own: a game linked with them would export Treeline's functions too.
treeline_compile(treeline_objects)
set(shared_objects treeline_objects)
if(WIN32)
    set(shared_objects treeline_dll_objects)
    treeline_compile(treeline_dll_objects)
    target_compile_definitions(treeline_dll_objects PRIVATE TL_BUILDING_SHARED)
endif()

add_library(treeline_static STATIC $<TARGET_OBJECTS:treeline_objects>)
get_property(can_share GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(can_share)
    set(shared_kind SHARED)
else()
    set(shared_kind STATIC)
endif()
add_library(treeline_shared ${shared_kind} $<TARGET_OBJECTS:${shared_objects}>)
foreach(kind static shared)
    target_include_directories(treeline_${kind} PUBLIC
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(treeline_${kind} PRIVATE ${dependencies})
    # A project that has not enabled C cannot be asked for a standard of it.
    target_compile_features(treeline_${kind} INTERFACE $<$<BOOL:$<C_COMPILER_ID>>:c_std_11>)
    set_target_properties(treeline_${kind} PROPERTIES OUTPUT_NAME treeline)
    add_library(treeline::${kind} ALIAS treeline_${kind})
endforeach()
set_target_properties(treeline_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF") # A static libcbor or LZ4 stays private.
    target_link_options(treeline_shared PRIVATE LINKER:--exclude-libs,ALL)
endif()

# BUILD_SHARED_LIBS picks the one that is treeline::treeline. Only the tests need both.
if(BUILD_SHARED_LIBS)
    set(chosen treeline_shared)
    set(other treeline_static)
else()
    set(chosen treeline_static)
    set(other treeline_shared)
endif()
add_library(treeline::treeline ALIAS ${chosen})
set_target_properties(${chosen} PROPERTIES EXPORT_NAME treeline)
if(NOT TREELINE_TESTS)
    set_target_properties(${other} PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(MSVC OR NOT can_share) # Both would make one archive.
    set_target_properties(${other} PROPERTIES ARCHIVE_OUTPUT_NAME ${other})
endif()
