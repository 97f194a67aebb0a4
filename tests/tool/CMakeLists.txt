if(NOT TARGET treeline_tool)
    return()
endif()

foreach(name text_form mistakes samples shapes reports culprits diff rewriting manners manual)
    treeline_python_test(tool_${name} test_${name}.py)
endforeach()

if(TREELINE_SANITIZE OR TREELINE_TEST_SMALL)
    set_property(TEST tool_shapes APPEND PROPERTY ENVIRONMENT TREELINE_SMALL=1)
endif()
