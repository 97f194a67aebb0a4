/* Small saves that tell which generation they are, and what can be asked of them. */
#ifndef SLOTS_SAVES_H
#define SLOTS_SAVES_H

#include <treeline/slots.h>

/* A cmocka test whose state is a temp_folder. */
#define FOLDER_TEST(test)                                                                          \
    cmocka_unit_test_setup_teardown(test, temp_folder_setup, temp_folder_teardown)

/* Adds `count` trees of three nodes that carry `generation`, and do not compress well. */
void add_trees(tl_writer *writer, uint64_t generation, size_t count);
bool save_generation(const char *path, uint64_t generation, size_t trees,
                     const tl_write_options *options, tl_error *error);
/* The same with a few trees, ending the program if it fails. */
void must_save(const char *path, uint64_t generation, uint32_t backups);
void must_save_header(const char *path, const tl_header *header);

/* The generation of the save at `path`; zero unless it reads to its end and is all of one. */
uint64_t generation_of(const char *path);
/* Likewise for the save's backup. */
uint64_t generation_of_backup(const char *path, uint32_t number);

/* Flips a bit in the middle of the file. */
void damage_file(const char *path);

#endif
