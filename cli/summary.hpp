#pragma once

#include "cli/arguments.hpp"
#include "cli/report.hpp"

namespace skymodel::cli {

/// Of subtract, add, predict and simulate.
Report report_operation(const io::Summary& summary, const Arguments& arguments);

Report report_conversion(const io::Summary& summary, const Arguments& arguments);
Report report_devices();

}  // namespace skymodel::cli
