/* Runs tests twice: with their fields in tables, and with the same fields in `visit` functions. */
#ifndef CLASSES_BOTH_WAYS_H
#define CLASSES_BOTH_WAYS_H

#include "support/rig.h"

/* As rig_add, in the way of the running test. The table must outlast the registry. */
void add_either_way(rig *r, tl_class description);

/* Runs `both` each way and `by_table` once, and gives the program's exit status. */
#define RUN_BOTH_WAYS(both, by_table)                                                              \
    ((cmocka_run_group_tests(by_table, NULL, NULL) | cmocka_run_group_tests(both, NULL, NULL) |    \
      cmocka_run_group_tests_name("by visit", both, switch_to_visit, NULL)) != 0)
int switch_to_visit(void **state);

#endif
