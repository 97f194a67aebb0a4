# Treeline for Windows, built with mingw-w64 and run under Wine by ../run.
#
# There is no Windows build of libcbor, yajl, Lua or cmocka at hand. So the code is compiled against
# this machine's headers, and the first two have stand-ins to link with.
cmake_minimum_required(VERSION 3.21)
project(treeline_windows C CXX)
enable_testing()
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Werror)
add_link_options(-static)

add_library(borrowed_headers INTERFACE)
target_include_directories(borrowed_headers SYSTEM INTERFACE ${HEADERS})
add_library(treeline_dep::lua ALIAS borrowed_headers)
foreach(name cbor yajl)
    add_library(${name} STATIC ${name}_stand_in.c)
    target_link_libraries(${name} PUBLIC borrowed_headers)
    add_library(treeline_dep::${name} ALIAS ${name})
endforeach()

set(TREELINE_LUA ON)
set(TREELINE_TOOL ON)
add_subdirectory(${root} treeline)

# windows_test(NAME SOURCE LIBRARY) runs a program in a folder whose name is not ASCII.
function(windows_test name source library)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${library})
    set(folder ${PROJECT_BINARY_DIR}/scratch/${name}-é保)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${folder})
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED folders TIMEOUT 300)
    set(folders ${folders} ${folder} PARENT_SCOPE)
endfunction()

windows_test(layer layer.c treeline::static)
target_include_directories(layer PRIVATE ${root}/src ${root}/src/tool ${root}/tests)
target_sources(layer PRIVATE ${root}/src/tool/shell/system_win32.c)

windows_test(hello_dll ${root}/docs/examples/hello.c treeline::shared)
file(GLOB examples CONFIGURE_DEPENDS ${root}/docs/examples/*.c ${root}/docs/examples/*.cpp)
list(FILTER examples EXCLUDE REGEX "/lua_[^/]*$")
foreach(source IN LISTS examples)
    cmake_path(GET source STEM name)
    windows_test(${name} ${source} treeline::static)
endforeach()

add_test(NAME empty_folders COMMAND sh -c [[rm -rf scratch && mkdir -p "$@"]] sh ${folders})
set_tests_properties(empty_folders PROPERTIES FIXTURES_SETUP folders)

# `pack` is left out, since it needs the real yajl.
add_test(NAME golden_tool COMMAND python3 -B ${root}/tests/golden/test_tool.py
         -k verifies -k exactly_its_dump -k repack_and_salvage)
add_test(NAME programs COMMAND python3 -B ${PROJECT_SOURCE_DIR}/programs.py)
set_tests_properties(golden_tool programs PROPERTIES
    ENVIRONMENT "TREELINE_ROOT=${root};TREELINE_BIN=${TREELINE_TEST_PROGRAMS}")
