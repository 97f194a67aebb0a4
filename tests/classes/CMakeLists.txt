add_library(treeline_rig STATIC rig.c node.c bag.c both_ways.c)
target_link_libraries(treeline_rig PUBLIC treeline_check)

foreach(name calls catalogs changes fields holes identity kept_inside kept_losses lenient list_references lists registry
        saving unions unknown values visit)
    treeline_test(classes_${name} SOURCES ${name}.c LIBRARIES treeline_rig)
endforeach()

treeline_test(classes_widths SOURCES widths.c random_classes.c random_values.c random_world.c
    LIBRARIES treeline_forge)
