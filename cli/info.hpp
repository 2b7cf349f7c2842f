#pragma once

#include "cli/report.hpp"
#include "io/model/model_file.hpp"
#include "io/visibility_file.hpp"

namespace skymodel::cli {

Report describe_visibilities(io::VisibilityFile& file);
Report describe_model(const io::ModelFile& model);

}  // namespace skymodel::cli
