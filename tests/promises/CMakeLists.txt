enable_language(CXX)

# Each release's programs are built twice and linked to today's shared library: against that
# release's headers, as a binary that shipped then, and against today's, as old source rebuilt.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     */programs/*.c */programs/*.cpp)
add_custom_target(promises_tests)
foreach(program IN LISTS programs)
    string(REGEX REPLACE "/.*" "" release ${program})
    cmake_path(GET program STEM stem)
    foreach(kind binary source)
        set(name promise_${release}_${stem}_${kind})
        add_executable(${name} ${program})
        target_link_libraries(${name} PRIVATE treeline::shared)
        target_compile_options(${name} PRIVATE -O0)
        if(kind STREQUAL "binary")
            target_include_directories(${name} BEFORE PRIVATE ${release}/include)
            list(APPEND binaries $<TARGET_FILE:${name}>)
        endif()
        set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.files)
        file(MAKE_DIRECTORY ${folder})
        add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${folder})
        set_tests_properties(${name} PROPERTIES TIMEOUT ${TREELINE_TEST_TIMEOUT})
        add_dependencies(promises_tests ${name})
    endforeach()
endforeach()

# These check what they load, and so serve the golden saves of their release too.
foreach(stem fields types)
    add_test(NAME golden_${stem} COMMAND promise_1.1_${stem}_source
             ${PROJECT_SOURCE_DIR}/tests/golden/saves/${stem}.tl)
endforeach()

set(settings "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}" "NM=${CMAKE_NM}"
    "TREELINE_VERSION=${PROJECT_VERSION}" "TREELINE_SHARED=$<TARGET_FILE:treeline::shared>")
if(TARGET treeline::lua)
    list(APPEND settings "TREELINE_LUA=$<TARGET_FILE:treeline::lua>")
endif()
if(TARGET treeline_tool AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND settings "TREELINE_TOOL=$<TARGET_FILE:treeline_tool>")
endif()

set(topics headers frozen)
if(NOT CMAKE_CROSSCOMPILING) # It runs the programs that it compiles.
    list(APPEND topics sizes)
endif()
foreach(topic IN LISTS topics)
    treeline_python_test(promise_${topic} test_${topic}.py)
    set_property(TEST promise_${topic} APPEND PROPERTY ENVIRONMENT ${settings})
endforeach()

# It builds the library once more, so only the plain native build runs it.
if(NOT TREELINE_SANITIZE AND NOT CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    treeline_python_test(promise_growth grown_library.py
        ${CMAKE_COMMAND} ${CMAKE_GENERATOR} ${binaries})
    set_property(TEST promise_growth APPEND PROPERTY ENVIRONMENT ${settings})
endif()
