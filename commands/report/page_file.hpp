#pragma once

#include "commands/report/page.hpp"

namespace skymodel::commands {

/// Throws now for whatever would stop a report from being written after the work.
void check_page(const std::filesystem::path& page, const io::Paths& inputs,
                const io::FileOptions& options);

void write_page(const std::filesystem::path& page, bool overwrite, const RunDetails& details,
                const ReportData& report_data);

}  // namespace skymodel::commands
