// Which passes over the data a job makes.

#include "core/base/fail.hpp"
#include "pipeline/job.hpp"
#include "pipeline/model_column.hpp"
#include "pipeline/model_scale.hpp"
#include "pipeline/peel/peel.hpp"
#include "pipeline/stream.hpp"

namespace skymodel::io {
namespace {

/// Each of two passes is half of the work.
Progress::Callback as_half(const Progress::Callback& progress, double passes_done) {
  if (!progress) return {};
  return [=](double done, double total) { progress(passes_done * total + done, 2 * total); };
}

}  // namespace

bool has_first_pass(Operation operation, const FileOptions& options) {
  return operation == Operation::peel || fits_scale(options);
}

Outcome run_job(Operation operation, BlockSource& source, std::vector<ModelFile> models,
                const FileOptions& options, const JobOutput& output, Ranks& ranks,
                BlockObserver* observer) {
  WarningLog warnings(options, ranks.is_root());
  if (operation == Operation::peel)
    return run_peel(source, std::move(models), options, output, observer, warnings);
  const auto last_pass = [&](const FileOptions& own, const JobOutput& result) {
    return own.model_column.empty()
               ? run_pass(operation, source, std::move(models), own, result, ranks, observer,
                          warnings)
               : run_column_pass(operation, source, own, result, observer, warnings);
  };
  if (!fits_scale(options)) return last_pass(options, output);

  JobOutput result = output;
  result.settings = {std::string(fitted_scale_setting)};
  if (options.explain) return last_pass(options, result);

  // The last pass gives any warnings.
  const FileOptions silent;
  WarningLog unheard(silent);
  JobOutput nothing = result;
  nothing.start = [](const OutputRequest&) { return std::make_unique<NoOutput>(); };
  FileOptions own = options;
  own.compute.progress = as_half(options.compute.progress, 0);
  const auto reader = output.read_again({{0, source.description().rows}});
  Outcome fit = own.model_column.empty()
                    ? run_pass(operation, *reader, models, own, nothing, ranks, nullptr, unheard)
                    : run_column_pass(operation, *reader, own, nothing, nullptr, unheard);
  if (fit.summary.skipped) return fit;
  if (!fit.summary.model_scale) {
    fail(ErrorKind::input,
         "{}: no scale can be fitted, since no unflagged cross-correlation has a model",
         source.description().path.string());
  }
  // Few enough digits to type, for `add`.
  own.model_scale = fmt::format("{:.8g}", *fit.summary.model_scale);
  own.compute.progress = as_half(options.compute.progress, 1);
  Outcome outcome = last_pass(own, result);
  outcome.summary.seconds_compute += fit.summary.seconds_compute;
  return outcome;
}

}  // namespace skymodel::io
