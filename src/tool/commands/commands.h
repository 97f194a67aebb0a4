#ifndef TOOL_COMMANDS_H
#define TOOL_COMMANDS_H

#include "shell/arguments.h"

extern const command info_command, ls_command, verify_command, stats_command;
extern const command tree_command, refs_command, graph_command, diff_command;
extern const command dump_command, pack_command, repack_command, salvage_command;

/* Options that mean the same to several commands. */
/* clang-format off */
#define SAVE_OUTPUT_OPTION {OPTION_OUTPUT, "the save to write; it is replaced only on success"}
#define LEVEL_OPTION {OPTION_LEVEL, "LZ4's level: 0 (default) is fast, 12 is small"}
#define UNCHECKED_OPTION {OPTION_UNCHECKED, "allow bad references, and tags around the wrong content"}
#define HOLD_BUDGET_OPTION {OPTION_HOLD_BUDGET, "memory for held subtrees (64M); the rest goes to disk"}
#define JSON_OPTION {OPTION_JSON, "print the report as JSON"}
/* clang-format on */

#endif
