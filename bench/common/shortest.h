/** Saves as release 1.0 wrote them. */
#ifndef BENCH_SHORTEST_H
#define BENCH_SHORTEST_H

#include <treeline.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Copies a save without external ids so that every head has its shortest width. A failure ends
 *  the program. */
void copy_with_shortest_heads(const tl_source *source, const tl_sink *sink);

#ifdef __cplusplus
}
#endif
#endif
