#include "commands/report/page_file.hpp"

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/output/pending_file.hpp"
#include "pipeline/files.hpp"

namespace skymodel::commands {

void check_page(const std::filesystem::path& page, const io::Paths& inputs,
                const io::FileOptions& options) {
  const std::string extension = lower_case(page.extension().string());
  if (extension != ".html" && extension != ".htm") {
    fail(ErrorKind::usage, "{}: a report's name must end in .html", page.string());
  }
  if (!options.output.empty() &&
      weakly_canonical(absolute(page)) == weakly_canonical(absolute(options.output))) {
    fail(ErrorKind::usage, "--report and -o name the same file");
  }
  if (!options.save_gains.empty() &&
      weakly_canonical(absolute(page)) == weakly_canonical(absolute(options.save_gains))) {
    fail(ErrorKind::usage, "--report and --save-gains name the same file");
  }
  io::require_distinct(page, inputs);
  const io::PendingFile trial({page, options.force}, 0);
}

void write_page(const std::filesystem::path& page, bool overwrite, const RunDetails& details,
                const ReportData& report_data) {
  const std::string html = page_of(details, report_data);
  at_place("the subtraction is complete, but not its report", [&] {
    io::PendingFile file({page, overwrite}, html.size());
    file.write(0, html);
    file.commit();
  });
}

}  // namespace skymodel::commands
