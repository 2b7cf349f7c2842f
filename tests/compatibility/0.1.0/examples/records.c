/* Subtracts a source from records laid out as in Cotton's memo, where they lie. */

#include <math.h>
#include <skymodel/skymodel.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 100, CHANNELS = 16 };

typedef struct {
  float u, v, w; /* In wavelengths at the first channel. */
  float baseline, time;
  struct {
    float real, imaginary, weight;
  } samples[CHANNELS];
} Record;

static const double flux = 2, l = 1e-3, m = -4e-4;
static double frequencies[CHANNELS];
static Record records[ROWS];

static void observe(void) {
  for (int channel = 0; channel < CHANNELS; ++channel) frequencies[channel] = 1e9 + 1e7 * channel;
  for (int row = 0; row < ROWS; ++row) {
    Record* it = &records[row];
    it->u = (float)(9e3 * sin(row));
    it->v = (float)(7e3 * cos(3 * row));
    it->w = (float)(2e3 * sin(5 * row));
    const double turns = it->u * l + it->v * m + it->w * (sqrt(1 - l * l - m * m) - 1);
    for (int channel = 0; channel < CHANNELS; ++channel) {
      const double phase = 2 * acos(-1) * turns * frequencies[channel] / frequencies[0];
      it->samples[channel].real = (float)(flux * cos(phase));
      it->samples[channel].imaginary = (float)(flux * sin(phase));
      it->samples[channel].weight = 1;
    }
  }
}

static void check(int status) {
  if (status == SKYMODEL_OK) return;
  puts(skymodel_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  observe();

  const skymodel_component source = {.size = sizeof source, .flux = {flux}, .l = l, .m = m};
  const skymodel_observation observation = {
      .size = sizeof observation, .frequencies = frequencies, .channel_count = CHANNELS};
  const skymodel_block block = {.size = sizeof block,
                                .rows = ROWS,
                                .uvw_type = SKYMODEL_FLOAT,
                                .uvw = &records[0].u,
                                .uvw_strides = {sizeof(Record), sizeof(float)},
                                .uvw_to_metres = 299792458 / frequencies[0],
                                .data_type = SKYMODEL_FLOAT,
                                .data = records[0].samples,
                                .data_strides = {sizeof(Record), sizeof records[0].samples[0]}};
  skymodel_model* model;
  skymodel_plan* plan;
  check(skymodel_model_create(&model));
  check(skymodel_model_add_component(model, &source));
  check(skymodel_plan_create(&plan, model, &observation, NULL));
  check(skymodel_subtract(plan, &block));
  skymodel_plan_destroy(plan);
  skymodel_model_destroy(model);

  double largest = 0, weight = 0;
  for (int row = 0; row < ROWS; ++row) {
    for (int channel = 0; channel < CHANNELS; ++channel) {
      const Record* it = &records[row];
      largest = fmax(largest, hypotf(it->samples[channel].real, it->samples[channel].imaginary));
      weight += it->samples[channel].weight;
    }
  }
  printf("largest residual %.1e Jy, total weight %g\n", largest, weight);
  return EXIT_SUCCESS;
}
