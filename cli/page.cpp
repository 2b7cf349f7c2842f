#include "cli/page.hpp"

#include "commands/report/page_file.hpp"
#include "core/base/fail.hpp"

namespace skymodel::cli {

void check_page(const Arguments& arguments, std::size_t inputs) {
  if (inputs > 1)
    fail(ErrorKind::usage, "--report is for one visibility file, and there are {}", inputs);
  io::Paths read = arguments.models;
  read.push_back(arguments.input);
  commands::check_page(arguments.report, read, arguments.options);
}

void write_page(const Arguments& arguments, const commands::ReportData& report_data,
                const io::Summary& summary, Report& report) {
  commands::write_page(arguments.report, arguments.options.force,
                       {"Subtraction from " + arguments.input.string(),
                        arguments.options.command_line, report.text(), summary},
                       report_data);
  report.set("report", arguments.report.string());
  report.line("report", "{}", arguments.report.string());
}

}  // namespace skymodel::cli
