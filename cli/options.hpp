#pragma once

#include "cli/parser.hpp"
#include "commands/simulate/simulate.hpp"
#include "skymodel/files.hpp"

// Sets of options. Each adds itself to a command, and fills in its second argument.

namespace skymodel::cli {

void add_output_options(const Group& command, io::FileOptions& options, Text help);
void add_data_column_option(const Group& command, io::FileOptions& options);
void add_data_options(const Group& command, io::FileOptions& options, Text fields);
void add_convention_option(const Group& group, io::FileOptions& options);
void add_model_options(const Group& command, io::ModelOptions& options);
void add_selector_options(const Group& command, std::vector<io::Selector>& selectors);
void add_resource_options(const Group& command, io::FileOptions& options);
void add_compute_options(const Group& command, io::FileOptions& options);
void add_observation_options(const Group& command, io::Simulation& plan);

}  // namespace skymodel::cli
