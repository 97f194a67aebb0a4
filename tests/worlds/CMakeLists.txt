if(NOT TARGET worlds)
    return()
endif()

treeline_test(worlds SOURCES round_trips.c LIBRARIES worlds LABELS threads)

add_test(NAME field_cases COMMAND bench_fields 256)
set_tests_properties(field_cases PROPERTIES TIMEOUT ${TREELINE_TEST_TIMEOUT})
