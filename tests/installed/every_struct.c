/* Gives the library each struct that has a size, with rubbish after it, and prints the results.
 * It compiles with the headers of any release. */

#include <skymodel/skymodel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(int status) {
  if (status == SKYMODEL_OK) return;
  puts(skymodel_last_error());
  exit(1);
}

/* A copy of `size` bytes, followed by what no field could hold. */
static void* before_rubbish(const void* given, size_t size) {
  static size_t slots[16][512];
  static int used;
  void* slot = slots[used++];
  const size_t bytes = sizeof slots[0];
  for (size_t at = 0; at < bytes; ++at)
    ((unsigned char*)slot)[at] = at < size ? ((const unsigned char*)given)[at] : 0xff;
  return slot;
}

#define SIZED(type, ...) \
  (type*)before_rubbish(&(type){.size = sizeof(type), __VA_ARGS__}, sizeof(type))

#if SKYMODEL_VERSION_MINOR >= 2
static int unit_response(const skymodel_jones_request* request, double* table, void* user) {
  (void)user;
  const size_t count = request->antenna_count * request->frequency_count * request->direction_count;
  for (size_t index = 0; index < 2 * count; ++index) table[index] = index % 2 == 0;
  return 0;
}
#endif

int main(void) {
  const double frequency = 1e9;
  const double uvw[3] = {0};
  const float pixel = 0.5F;
  double sample[2] = {0};
  const skymodel_direction centre = {1, 0.5, SKYMODEL_J2000};
  const skymodel_image* image = SIZED(skymodel_image, .width = 1, .height = 1, .step_x = {1e-5, 0},
                                      .step_y = {0, 1e-5}, .pixels = {&pixel});
  const skymodel_options* options = SIZED(skymodel_options, .device = "cpu");
  skymodel_observation* observation = SIZED(skymodel_observation, .phase_centre = &centre,
                                            .frequencies = &frequency, .channel_count = 1);
  skymodel_block* block = SIZED(skymodel_block, .rows = 1, .uvw_type = SKYMODEL_DOUBLE,
                                .data_type = SKYMODEL_DOUBLE, .uvw = uvw, .data = sample);

  skymodel_model* model = NULL;
  check(skymodel_model_create(&model));
  check(skymodel_model_add_component(model, SIZED(skymodel_component, .flux = {2})));
  check(skymodel_model_add_image(model, image));
  const char* const path = "model.cc";
  check(skymodel_model_add_files(model, &path, 1));

  skymodel_imager* imager = NULL;
  check(skymodel_imager_create(&imager, image, observation, options));

#if SKYMODEL_VERSION_MINOR >= 2
  const char* const empty = "empty.cc";
  check(skymodel_model_add_files_with(model, &empty, 1,
                                      SIZED(skymodel_model_options, .allow_empty = 1)));
  const double gain[2] = {1, 0};
  const double time = 60000;
  const int32_t antenna = 0;
  observation->antennas = SIZED(skymodel_antenna, .position = {6378137, 0, 0});
  observation->jones = SIZED(skymodel_jones_term, .evaluate = unit_response, .scalar = 1);
  observation->antenna_count = observation->jones_count = 1;
  observation->gains = SIZED(skymodel_gains, .values = gain, .shape = {1, 1, 1, 1, 1});
  block->times = &time;
  block->antenna1 = block->antenna2 = &antenna;

  /* The options are read before the file is found to be missing. */
  const char* const beam = "airy";
  skymodel_beams* beams = NULL;
  const int status = skymodel_beams_create(
      &beams, "no.h5", SIZED(skymodel_beam_options, .beams = &beam, .beam_count = 1));
  if (status != SKYMODEL_ERROR_SYSTEM) check(status);
#endif

  skymodel_plan* plan = NULL;
  check(skymodel_plan_create(&plan, model, observation, options));
  check(skymodel_predict(plan, block));
  double dirty = 0;
  double weight = 0;
  check(skymodel_imager_add_dirty(imager, block, &dirty, &weight));
  printf("%.3f Jy, %.3f Jy/beam\n", sample[0], dirty / weight);

  skymodel_imager_destroy(imager);
  skymodel_plan_destroy(plan);
  skymodel_model_destroy(model);
  return 0;
}
