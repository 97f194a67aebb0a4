#define _POSIX_C_SOURCE 200809L
#include "support/small_stack.h"

#include "support/require.h"

#include <pthread.h>

static void *run(void *test)
{
    (*(void (**)(void))test)();
    return NULL;
}

void on_a_small_stack(void (*test)(void))
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    REQUIRE(pthread_create(&thread, &attributes, run, (void *)&test) == 0, "no thread starts");
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}
