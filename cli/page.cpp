#include "cli/page.hpp"

#include "commands/report/page.hpp"
#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/output/pending_file.hpp"
#include "pipeline/files.hpp"

namespace skymodel::cli {

void check_page(const Arguments& arguments, std::size_t inputs) {
  const std::filesystem::path& page = arguments.report;
  const io::FileOptions& options = arguments.options;
  const std::string extension = lower_case(page.extension().string());
  if (extension != ".html" && extension != ".htm") {
    fail(ErrorKind::usage, "{}: a report's name must end in .html", page.string());
  }
  if (options.explain) fail(ErrorKind::usage, "--explain reads no data, so it has no --report");
  if (inputs > 1)
    fail(ErrorKind::usage, "--report is for one visibility file, and there are {}", inputs);
  if (!options.output.empty() &&
      weakly_canonical(absolute(page)) == weakly_canonical(absolute(options.output))) {
    fail(ErrorKind::usage, "--report and -o name the same file");
  }
  io::require_distinct(page, {arguments.input});
  io::require_distinct(page, arguments.models);
  const io::PendingFile trial({page, options.force}, 0);
}

void write_page(const Arguments& arguments, const commands::ReportData& report_data,
                const std::vector<std::string>& warnings, Report& report) {
  const std::string html =
      commands::page_of({"Subtraction from " + arguments.input.string(),
                         arguments.options.command_line, report.text(), warnings},
                        report_data);
  at_place("the subtraction is complete, but not its report", [&] {
    io::PendingFile file({arguments.report, arguments.options.force}, html.size());
    file.write(0, html);
    file.commit();
  });
  report.set("report", arguments.report.string());
  report.line("report", "{}", arguments.report.string());
}

}  // namespace skymodel::cli
