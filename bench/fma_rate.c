// Prints the most floating-point operations, in float, that one core does in a second.

#include <stdio.h>
#include <time.h>

typedef float Widest __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));

// Enough independent sums to hide their latency, and few enough to stay in registers.
enum { chains = 12, steps = 10000000, runs = 20 };

static volatile float opaque = 0.5F;

static double rate(void) {
  Widest sums[chains];
  const Widest factor = (Widest){0} + opaque;
  for (int chain = 0; chain < chains; ++chain) sums[chain] = factor + (float)chain;
  const clock_t start = clock();
  for (int step = 0; step < steps; ++step) {
    for (int chain = 0; chain < chains; ++chain) sums[chain] = sums[chain] * factor + factor;
  }
  const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  for (int chain = 0; chain < chains; ++chain) opaque = sums[chain][0] / 2;
  return 2.0 * steps * chains * (double)sizeof(Widest) / sizeof(float) / seconds;
}

int main(void) {
  double best = 0;
  for (int run = 0; run < runs; ++run) {
    const double each = rate();
    if (each > best) best = each;
  }
  printf("%g\n", best);
}
