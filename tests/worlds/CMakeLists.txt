if(NOT TARGET worlds)
    return()
endif()

treeline_test(worlds SOURCES round_trips.c LIBRARIES worlds LABELS threads)

add_test(NAME field_cases COMMAND bench_fields 256)
set_tests_properties(field_cases PROPERTIES TIMEOUT ${TREELINE_TEST_TIMEOUT})

if(NOT CMAKE_CROSSCOMPILING)
    add_test(NAME scaling COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scaling.sh $<TARGET_FILE:bench_scaling>)
    set_tests_properties(scaling PROPERTIES TIMEOUT ${TREELINE_TEST_TIMEOUT})
endif()
