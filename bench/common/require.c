#include "require.h"

#include <stdio.h>
#include <stdlib.h>

void give_up(const char *problem)
{
    fprintf(stderr, "%s\n", problem);
    exit(EXIT_FAILURE);
}
