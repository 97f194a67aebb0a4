add_library(treeline_rig STATIC node.c bag.c both_ways.c)
target_link_libraries(treeline_rig PUBLIC treeline_check)

foreach(name calls catalogs changes fields holes identity kept_inside kept_losses lenient list_references lists
        optional_fields registry saving unions unknown values visit)
    treeline_test(classes_${name} SOURCES ${name}.c LIBRARIES treeline_rig)
endforeach()

add_library(treeline_random_worlds STATIC random_classes.c random_values.c random_world.c)
target_link_libraries(treeline_random_worlds PUBLIC treeline_check)
treeline_test(classes_widths SOURCES widths.c LIBRARIES treeline_random_worlds treeline_forge)
treeline_test(classes_round_trips SOURCES round_trips.c LIBRARIES treeline_random_worlds)
