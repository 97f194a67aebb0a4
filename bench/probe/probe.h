/** Clocks and memory gauges for the benchmarks, on Linux. */
#ifndef BENCH_PROBE_H
#define BENCH_PROBE_H

#ifdef __cplusplus
extern "C" {
#endif

double wall_ms(void);
/** The processor time that the calling thread has used. */
double thread_ms(void);
double resident_mib(void);
double peak_resident_mib(void);
/** The process's calls that read a file. */
double reads_so_far(void);

#ifdef __cplusplus
}
#endif
#endif
