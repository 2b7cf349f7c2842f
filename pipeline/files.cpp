#include "pipeline/files.hpp"

#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "engine/options.hpp"
#include "io/gains/gains.hpp"
#include "io/sky/selection/selection.hpp"
#include "pipeline/gpu/fallback.hpp"
#include "pipeline/prepare.hpp"

namespace skymodel::io {
namespace fs = std::filesystem;

void check_options(Operation operation, const fs::path& input, const Paths& models,
                   const FileOptions& options) {
  validate(options.compute);
  validate(options.selectors);
  if (!(options.wait >= 0))
    fail(ErrorKind::usage, "--wait is {}; it must be 0 or more", options.wait);
  if (options.horizon && !(std::abs(*options.horizon) <= 90)) {
    fail(ErrorKind::usage, "--horizon is {}; it must be from -90 to 90 degrees", *options.horizon);
  }
  if (!options.smearing_interval.empty()) smearing_seconds(options.smearing_interval);
  if (models.empty()) fail(ErrorKind::usage, "give at least one model");
  check_output_options(operation, input, options);
}

std::vector<ModelFile> read_at_root(Ranks& ranks, const Paths& models, const FileOptions& options) {
  std::vector<ModelFile> files;
  if (ranks.is_root())
    files = read_model_files(models, options.model, thread_count(options.compute));
  ranks.broadcast(&files);
  ranks.require_shared(files_of(options.selectors));
  return files;
}

namespace {

Outcome apply_once(Operation operation, const fs::path& input, const Paths& models,
                   const FileOptions& options, Ranks& ranks, BlockObserver* observer,
                   const ListMember* member) try {
  check_options(operation, input, models, options);
  const Stopwatch stopwatch;
  if (!options.gains.empty() && member == nullptr)
    ranks.require_shared({gains_path(options.gains)});
  const auto lock = ranks.is_root() ? lock_output(operation, input, models, options) : nullptr;
  const auto file = ranks.open(input, {.column = column_to_read(operation, options),
                                       .to_write = !options.explain,
                                       .with_antennas = JobTerms::wanted(options),
                                       .wait = options.wait,
                                       .x_feed = options.x_feed});
  const Description& description = file->description();
  Destination destination = destination_for(operation, description, models, options);
  destination.lock = lock;
  const bool rehearsal = member != nullptr && member->rehearsal;

  JobOutput output;
  output.warnings = [&](const Selection& selection) {
    return warnings_about(destination, *file, selection, options);
  };
  output.start = [&](const OutputRequest& job) {
    return ranks.start_copy(*file, destination, job, options.memory);
  };
  const auto check_output = [&] {
    try {
      file->check_destination(destination);
    } catch (const Error& error) {
      // The lock may be gone by the time that the real run has waited for it.
      if (options.wait == 0 || error.code() != std::string_view(cause::locked.code)) throw;
    }
    file->share(options.memory);
  };
  if (!rehearsal) output.check = check_output;
  output.is_done = [&](const History& wanted, const Selection& selection) {
    const auto found = find_result(operation, destination, wanted, selection, options);
    if (found) destination = *found;
    return found.has_value();
  };

  auto read =
      member != nullptr ? std::vector(member->models) : read_at_root(ranks, models, options);
  Outcome outcome = run_job(operation, *file, std::move(read), options, output, ranks, observer);
  if (rehearsal && !outcome.summary.skipped) check_output();
  outcome.summary.output = destination.path;
  outcome.summary.data_column = description.column;
  outcome.summary.output_column = destination.column;
  outcome.summary.seconds_total = stopwatch.seconds();
  return outcome;
} catch (const fs::filesystem_error& error) {
  fail(cause::of_errno(error.code().value()), "{}: {}", error.path1().string(),
       error.code().message());
}

}  // namespace

Outcome apply(Operation operation, const fs::path& input, const Paths& models,
              const FileOptions& options, Ranks& ranks, BlockObserver* observer,
              const ListMember* member) {
  return with_cpu_fallback(options, [&](const FileOptions& own) {
    return apply_once(operation, input, models, own, ranks, observer, member);
  });
}

SkyModel read_model(const fs::path& path, const ModelOptions& options) {
  return std::move(read_model_files({path}, options).front().sky);
}

SkyModel read_models(const Paths& paths, const ModelOptions& options) {
  return joined(read_model_files(paths, options));
}

Summary subtract(const fs::path& visibilities, const Paths& models, const FileOptions& options) {
  return apply(Operation::subtract, visibilities, models, options).summary;
}

Summary add(const fs::path& visibilities, const Paths& models, const FileOptions& options) {
  return apply(Operation::add, visibilities, models, options).summary;
}

Summary predict(const fs::path& visibilities, const Paths& models, const FileOptions& options) {
  return apply(Operation::predict, visibilities, models, options).summary;
}

}  // namespace skymodel::io
