add_library(slots_saves STATIC saves.c)
target_link_libraries(slots_saves PUBLIC treeline_support)

foreach(name atomic backups header folder mending system)
    treeline_test(slots_${name} SOURCES ${name}.c LIBRARIES slots_saves)
endforeach()
treeline_test(slots_salvage SOURCES salvage.c LIBRARIES slots_saves treeline_dep::lz4)
foreach(name autosave rivals)
    treeline_test(slots_${name} SOURCES ${name}.c LIBRARIES slots_saves LABELS threads)
endforeach()

# --wrap needs a GNU-style linker, and reaches only into the static library.
if(NOT APPLE AND NOT BUILD_SHARED_LIBS)
    treeline_test(slots_full_sync SOURCES full_sync.c)
    target_include_directories(test_slots_full_sync PRIVATE ${PROJECT_SOURCE_DIR}/src)
    treeline_test(slots_faults SOURCES faults.c LIBRARIES slots_saves)
    target_include_directories(test_slots_faults PRIVATE ${PROJECT_SOURCE_DIR}/src)
    foreach(call path_resolve path_inspect path_rename path_link path_remove file_open file_create
                 file_create_unnamed file_size file_read file_read_at file_write file_write_at
                 file_sync file_close folder_sync folder_list)
        target_link_options(test_slots_faults PRIVATE LINKER:--wrap=tli_${call})
    endforeach()
endif()
