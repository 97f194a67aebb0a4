add_library(treeline_rig STATIC rig.c node.c)
target_link_libraries(treeline_rig PUBLIC treeline_check)

foreach(name calls catalogs changes fields lenient registry saving twins unknown visit)
    treeline_test(classes_${name} SOURCES ${name}.c LIBRARIES treeline_rig)
endforeach()
