#pragma once

#include "cli/arguments.hpp"
#include "cli/report.hpp"
#include "commands/report/report_data.hpp"

// The page that --report writes.

namespace skymodel::cli {

/// Throws now for whatever would stop it from being written after the work.
void check_page(const Arguments& arguments, std::size_t inputs);

/// Adds the page's name to the report.
void write_page(const Arguments& arguments, const commands::ReportData& report_data,
                const io::Summary& summary, Report& report);

}  // namespace skymodel::cli
