/* A case for each option of the saver and the loader. */
#include "case.h"

static const tl_field link_back[] = {TL_LINK(Sample, earlier, "Sample")};
static const tl_field link_in_group[] = {TL_LINK(Sample, follower, "Sample")};
static const tl_field need_in_group[] = {TL_NEED(Sample, follower, "Sample")};

static const tl_class without_z = {.fields = flat_position, .field_count = 2};
static const tl_class another_class = {.name = "Other"};

/* clang-format off */
const Case option_cases[] = {
    {"one-by-one", "flat", {FIELDS(flat_position)}, .adding = ADD_ONE_BY_ONE},
    {"unchecked", "link", {FIELDS(link_back)}, .has_id = true, .save = {.unchecked = true}},
    {"automatic-ids", "link", {FIELDS(link_back)}, .save = {.automatic_ids = true}},
    {"reachable", "automatic-ids", {FIELDS(link_in_group)},
     .adding = ADD_GROUPS, .save = {.automatic_ids = true, .reachable = true}},
    {"needs-first", "reachable", {FIELDS(need_in_group)},
     .adding = ADD_GROUPS, .save = {.automatic_ids = true, .reachable = true, .needs_first = true}},
    {"lenient", "link", {FIELDS(link_back)}, .has_id = true, .load = {.lenient = true}},
    {"delay-links", "link", {FIELDS(link_back)}, .has_id = true, .load = {.delay_links = true}},
    {"verify-only", "link", {FIELDS(link_back)}, .has_id = true, .load = {.verify_only = true}},
    {"skipped-field", "flat", {FIELDS(flat_position)},
     .changed = &without_z, .load = {.unknown_fields = TL_UNKNOWN_SKIP}},
    {"kept-nothing", "flat", {FIELDS(flat_position)},
     .load = {.unknown_classes = TL_UNKNOWN_KEEP, .unknown_fields = TL_UNKNOWN_KEEP}},
    {"kept-field", "flat", {FIELDS(flat_position)},
     .changed = &without_z, .load = {.unknown_fields = TL_UNKNOWN_KEEP}},
    {"kept-node", "flat", {FIELDS(flat_position)},
     .changed = &another_class, .load = {.unknown_classes = TL_UNKNOWN_KEEP}},
    {0},
};
/* clang-format on */
