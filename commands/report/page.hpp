#pragma once

#include "commands/report/report_data.hpp"

namespace skymodel::commands {

/// The text is plain, and may be from anywhere.
struct RunDetails {
  std::string title;
  std::string command;
  std::string summary_text;
  io::Summary summary;
};

/// One page of HTML, which runs no script and fetches nothing.
std::string page_of(const RunDetails& details, const ReportData& report_data);

}  // namespace skymodel::commands
