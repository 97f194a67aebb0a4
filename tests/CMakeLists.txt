find_package(Threads REQUIRED)

# The system's Python comes first, because it is the one that sees the system's modules.
find_program(TREELINE_PYTHON python3 HINTS /usr/bin REQUIRED)

set(TREELINE_TEST_TIMEOUT 300 CACHE STRING "Seconds after which a test counts as hung")
set(TREELINE_TEST_PROGRAMS "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" CACHE PATH
    "Where scripts find the built programs, or wrappers that start them in an emulator")

option(TREELINE_TEST_SMALL "Shrink the largest tests, as a build with sanitizers does" OFF)
set(sanitized 0)
if(TREELINE_SANITIZE)
    set(sanitized 1)
endif()
set(small "$<OR:${sanitized},$<BOOL:${TREELINE_TEST_SMALL}>>")

# treeline_test(NAME SOURCES file... [LIBRARIES target...] [LABELS label...] [ARGUMENTS text...])
#
# Builds the cmocka program bin/test_NAME and runs it as the test NAME. Its code gets the macros
# TREELINE_ROOT (the repository), and TREELINE_SANITIZED and TREELINE_SMALL (1 or 0). The target
# LABEL_tests builds all tests with a label. CI runs those labelled "threads" under
# ThreadSanitizer too, and tests/platforms/run those and "codec" without GNU extensions.
function(treeline_test name)
    cmake_parse_arguments(PARSE_ARGV 1 TEST "" "" "SOURCES;LIBRARIES;LABELS;ARGUMENTS")
    add_executable(test_${name} ${TEST_SOURCES} ${TEST_UNPARSED_ARGUMENTS})
    target_link_libraries(test_${name} PRIVATE treeline_check ${TEST_LIBRARIES})
    target_compile_definitions(test_${name} PRIVATE
        TREELINE_ROOT="${PROJECT_SOURCE_DIR}" TREELINE_SANITIZED=${sanitized} TREELINE_SMALL=${small})
    add_test(NAME ${name} COMMAND test_${name} ${TEST_ARGUMENTS})
    set_tests_properties(${name} PROPERTIES
        LABELS "${TEST_LABELS}" TIMEOUT ${TREELINE_TEST_TIMEOUT} SKIP_RETURN_CODE 77)
    foreach(label IN LISTS TEST_LABELS)
        if(NOT TARGET ${label}_tests)
            add_custom_target(${label}_tests)
        endif()
        add_dependencies(${label}_tests test_${name})
    endforeach()
endfunction()

# treeline_python_test(NAME SCRIPT [argument...])
#
# Runs a Python script as the test NAME, with TREELINE_ROOT and TREELINE_BIN in its environment.
# Exit status 77 means that it was skipped.
function(treeline_python_test name script)
    cmake_path(ABSOLUTE_PATH script)
    add_test(NAME ${name} COMMAND ${TREELINE_PYTHON} -B ${script} ${ARGN})
    set_tests_properties(${name} PROPERTIES
        TIMEOUT ${TREELINE_TEST_TIMEOUT} SKIP_RETURN_CODE 77 ENVIRONMENT
        "TREELINE_ROOT=${PROJECT_SOURCE_DIR};TREELINE_BIN=${TREELINE_TEST_PROGRAMS}")
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists\\.txt$" "")
foreach(folder IN LISTS folders)
    add_subdirectory(${folder})
endforeach()
