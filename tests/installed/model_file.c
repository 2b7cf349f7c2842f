/* Prints the flux of a model file, or why it cannot. */

#include <skymodel/skymodel.h>
#include <stdio.h>
#include <string.h>

int main(int argc, const char** argv) {
  const double frequency = 1e9;
  const double uvw[3] = {0};
  double sample[2] = {0};
  const skymodel_observation observation = {
      .size = sizeof observation, .frequencies = &frequency, .channel_count = 1};
  const skymodel_block block = {.size = sizeof block,
                                .rows = 1,
                                .uvw_type = SKYMODEL_DOUBLE,
                                .data_type = SKYMODEL_DOUBLE,
                                .uvw = uvw,
                                .data = sample};
  skymodel_model* model = NULL;
  skymodel_plan* plan = NULL;
  int status = skymodel_model_create(&model);
  if (status == SKYMODEL_OK) {
    const skymodel_model_options options = {.size = sizeof options, .allow_empty = 1};
    status = argc > 1 && strcmp(argv[1], "--allow-empty") == 0
                 ? skymodel_model_add_files_with(model, argv + 2, argc - 2, &options)
                 : skymodel_model_add_files(model, argv + 1, argc - 1);
  }
  if (status == SKYMODEL_OK) status = skymodel_plan_create(&plan, model, &observation, NULL);
  if (status == SKYMODEL_OK) status = skymodel_predict(plan, &block);
  if (status == SKYMODEL_OK) {
    printf("%g Jy\n", sample[0]);
  } else {
    printf("status %d: %s\n", status, skymodel_last_error());
  }
  skymodel_plan_destroy(plan);
  skymodel_model_destroy(model);
  return 0;
}
