# It makes builds of its own, which sanitizers and cross compilers would not reach.
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING AND NOT TREELINE_SANITIZE)
    treeline_python_test(install routes.py)
    set_tests_properties(install PROPERTIES COST 100 TIMEOUT 900)
endif()
