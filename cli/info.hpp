#pragma once

#include "cli/report.hpp"
#include "io/sky/model_file.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::cli {

Report describe_visibilities(io::VisibilityFile& file);
Report describe_model(const io::ModelFile& model);

}  // namespace skymodel::cli
