#include "pipeline/files.hpp"

#include "core/base/fail.hpp"
#include "core/base/memory_budget.hpp"
#include "core/base/stopwatch.hpp"
#include "engine/options.hpp"
#include "io/gains/gains.hpp"
#include "io/sky/selection/selection.hpp"
#include "pipeline/gpu/fallback.hpp"
#include "pipeline/model_column.hpp"
#include "pipeline/model_scale.hpp"
#include "pipeline/peel/peel.hpp"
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
  given_scale(options);
  if (operation == Operation::add && fits_scale(options))
    fail(ErrorKind::usage, "add cannot fit --model-scale; give the number that was subtracted");
  if (!options.model_column.empty()) {
    check_model_column(operation, input, models, options);
  } else if (models.empty()) {
    fail(ErrorKind::usage, "give at least one model");
  }
  check_output_options(operation, input, options);
  check_peel_options(operation, input, models, options);
}

std::vector<ModelFile> read_at_root(Ranks& ranks, const Paths& models, const FileOptions& options) {
  std::vector<ModelFile> files;
  if (ranks.is_root() && options.model_column.empty())
    files = read_model_files(models, options.model, thread_count(options.compute));
  ranks.broadcast(&files);
  ranks.require_shared(files_of(options.selectors));
  return files;
}

namespace {

Outcome apply_once(Operation operation, const fs::path& input, const Paths& models,
                   const FileOptions& options, Ranks& ranks, BlockObserver* observer,
                   const ListMember* member, int idle_ranks) try {
  check_options(operation, input, models, options);
  const Stopwatch stopwatch;
  if (!options.gains.empty() && member == nullptr)
    ranks.require_shared({gains_path(options.gains)});
  const auto lock = ranks.is_root() ? lock_output(operation, input, models, options) : nullptr;
  OpenOptions opening = {.column = column_to_read(operation, options),
                         .to_write = !options.explain,
                         .with_antennas = operation == Operation::peel || JobTerms::wanted(options),
                         .wait = options.wait,
                         .x_feed = options.x_feed,
                         .model_column = options.model_column};
  const auto file = ranks.open(input, opening);
  const Description& description = file->description();
  Destination destination = destination_for(operation, description, models, options);
  destination.lock = lock;
  const bool rehearsal = member != nullptr && member->rehearsal;

  JobOutput output;
  output.warnings = [&](const Selection& selection) {
    Warnings found = warnings_about(destination, *file, selection, options);
    if (idle_ranks > 0) {
      found.push_back(warning("idle-ranks",
                              "this job cannot be shared, so {} of the {} ranks are idle; only a "
                              "list of files would keep them busy",
                              idle_ranks, idle_ranks + 1));
    }
    return found;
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
  output.read_again = [&](const std::vector<IndexRange>& rows) {
    // Only `peel` knows by now that its output is not one to be skipped.
    const bool may_skip = options.skip_done && operation != Operation::peel;
    if (!options.explain && !may_skip) file->check_destination(destination);
    opening.to_write = false;
    opening.locked_for_us = true;
    auto reader = open_visibility_file(input, opening);
    reader->prefer_blocks_of(cached_memory);
    reader->share(JobMemory{options.memory}.blocks());
    reader->read_only(rows);
    return reader;
  };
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
  const bool alone = has_first_pass(operation, options) || !options.model_column.empty();
  if (alone && !ranks.is_root()) return {};
  return with_cpu_fallback(options, [&](const FileOptions& own) {
    return apply_once(operation, input, models, own, alone ? one_rank() : ranks, observer, member,
                      alone ? ranks.size() - 1 : 0);
  });
}

SkyModel read_model(const fs::path& path, const ModelOptions& options) {
  return read_models({path}, options);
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

Summary divide(const fs::path& visibilities, const Paths& models, const FileOptions& options) {
  return apply(Operation::divide, visibilities, models, options).summary;
}

Summary peel(const fs::path& visibilities, const Paths& models, const FileOptions& options) {
  return apply(Operation::peel, visibilities, models, options).summary;
}

}  // namespace skymodel::io
