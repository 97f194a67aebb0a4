/* The classes Extra100 to Extra399, to which nothing else refers. */
#include <treeline/register.h>

extern tl_class_list actor_classes;

/* clang-format off */
#define ONE(n) TL_REGISTER(actor_classes, Extra##n, .name = "Extra" #n, .size = 64, .base = "Actor")
#define TIMES_TEN(each, n) each(n##0); each(n##1); each(n##2); each(n##3); each(n##4);             \
                           each(n##5); each(n##6); each(n##7); each(n##8); each(n##9)
#define TEN(n) ONE(n##0); ONE(n##1); ONE(n##2); ONE(n##3); ONE(n##4);                              \
               ONE(n##5); ONE(n##6); ONE(n##7); ONE(n##8); ONE(n##9)
/* clang-format on */

TIMES_TEN(TEN, 1);
TIMES_TEN(TEN, 2);
TIMES_TEN(TEN, 3);
