# The fuzzers use the zoo too.
add_library(treeline_zoo STATIC zoo.c zoo_classes.c zoo_stock.c)
target_link_libraries(treeline_zoo PUBLIC treeline_support)

treeline_test(sweeps SOURCES sweeps.c trial.c LIBRARIES treeline_zoo)
