/** Each kind of field as a `visit` function would naturally describe it. */
#ifndef FIELD_CASES_VISITS_H
#define FIELD_CASES_VISITS_H

#include "case.h"

/* These make one call for each field of the Table in the class's `data`. */
Visit visit_plain, visit_links, visit_needs, visit_fields, visit_handle_fields;

Visit visit_struct, visit_transform, visit_label, visit_union;
Visit visit_number_array, visit_struct_array, visit_link_array;
Visit visit_number_list, visit_varying_list, visit_struct_list, visit_link_list, visit_need_list;

#endif
