#pragma once

#include "cli/arguments.hpp"
#include "cli/parser.hpp"

// Each adds some options to a command, which fill in the request that it is given.

namespace skymodel::cli {

void add_output_options(const Group& command, io::FileOptions& options, Text help);
void add_opening_options(const Group& command, io::FileOptions& options);
void add_data_options(const Group& command, io::FileOptions& options, bool several_fields);
void add_model_options(const Group& command, io::ModelOptions& options);
void add_selector_options(const Group& command, std::vector<io::Selector>& selectors);
void add_x_feed_option(const Group& group, io::FileOptions& options);
void add_convention_option(const Group& group, io::FileOptions& options);
void add_horizon_option(const Group& group, io::FileOptions& options);
/// `flag` names the beam, and the other options say how it is to be taken.
void add_beam_options(const Group& group, Text flag, Text purpose, io::FileOptions& options);
void add_beam_options(const Group& command, io::FileOptions& options);
void add_solve_options(const Group& command, io::FileOptions& options);
void add_threads_option(const Group& group, io::FileOptions& options);
void add_resource_options(const Group& command, io::FileOptions& options,
                          bool with_accuracy = true);
void add_compute_options(const Group& command, io::FileOptions& options);
void add_observation_options(const Group& command, io::Simulation& plan);
void add_image_options(const Group& command, commands::ImageRequest& image);
void add_weather_options(const Group& command, commands::Weather& weather);

}  // namespace skymodel::cli
