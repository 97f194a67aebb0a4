/* The backups beside a save: NAME.1, NAME.2 and so on. */
#ifndef TLI_BACKUPS_H
#define TLI_BACKUPS_H

#include <stddef.h>
#include <stdint.h>

/* The number that `name` ends in, with the size of what precedes its dot; zero if there is none. */
uint32_t tli_backup_number(const char *name, size_t *base_size);

#endif
