#ifndef SUPPORT_SMALL_STACK_H
#define SUPPORT_SMALL_STACK_H

#ifdef __cplusplus
extern "C" {
#endif

/* Runs `test` on a thread that has 256 KiB of stack. */
void on_a_small_stack(void (*test)(void));

#ifdef __cplusplus
}
#endif
#endif
