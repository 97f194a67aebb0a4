add_library(core_fixtures STATIC crowd.c fixture.c ledger.c sketch.c stage.c)
target_link_libraries(core_fixtures PUBLIC treeline_check)

# core_test(NAME [label...]) makes the test core_NAME from NAME.c.
function(core_test name)
    treeline_test(core_${name} SOURCES ${name}.c LIBRARIES core_fixtures LABELS ${ARGN})
endfunction()

core_test(values codec)
core_test(free_form codec)
core_test(writer codec)
core_test(reader codec)
core_test(damage)
core_test(stdio)

core_test(pending codec)
core_test(loading codec)
core_test(saving codec)
core_test(forests)
core_test(shapes)
core_test(memory)
core_test(steps)
core_test(workers threads)

treeline_python_test(doc_excerpts doc_excerpts.py)
treeline_python_test(layers layers.py "${CMAKE_NM}" $<TARGET_OBJECTS:treeline_objects>)
if(NOT MSVC)
    treeline_python_test(macros macros.py "${CMAKE_C_COMPILER}")
endif()
