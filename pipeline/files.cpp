#include "pipeline/files.hpp"

#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "engine/options.hpp"
#include "io/sky/selection/selection.hpp"
#include "pipeline/prepare.hpp"

namespace skymodel::io {
namespace {

namespace fs = std::filesystem;

/// Throws if the options for the output contradict each other, or the input's format.
void check_output_options(Operation operation, const fs::path& input, const FileOptions& options) {
  if (options.in_place && operation == Operation::predict) {
    fail(ErrorKind::usage, "--in-place is refused for predict, which would discard the data");
  }
  if (options.in_place && !options.output.empty()) {
    fail(ErrorKind::usage, "give --in-place or -o, not both");
  }
  if (is_measurement_set(input) && !options.output.empty()) {
    fail(ErrorKind::usage,
         "{}: a Measurement Set gets a column, not a new file; give --output-column in place of -o",
         input.string());
  }
  if (is_visibility_file(input) && !is_measurement_set(input) && !options.output_column.empty()) {
    fail(ErrorKind::usage, "{}: --output-column is only for Measurement Sets; give -o",
         input.string());
  }
}

Destination column_for(Operation operation, const Description& set, const FileOptions& options) {
  // In the order of Operation.
  constexpr std::array defaults = {"MODEL_DATA", "RESIDUAL_DATA", "SUM_DATA"};
  std::string column = options.output_column;
  if (column.empty()) {
    column = options.in_place ? set.column : defaults.at(static_cast<std::size_t>(operation));
  }
  if (options.in_place && column != set.column) {
    fail(ErrorKind::usage,
         "--in-place writes to the column that is read, {}, and --output-column names another",
         set.column);
  }
  if (!options.in_place && column == set.column) {
    fail(ErrorKind::input,
         "{}: the output would overwrite the input column {}; give another --output-column ({})",
         set.path.string(), column,
         operation == Operation::predict
             ? "predict never replaces the column that is read, which --data-column names"
             : "only --in-place replaces the column that is read");
  }
  return {.path = set.path,
          .overwrite = options.force || options.in_place,
          .column = column,
          .model_only = operation == Operation::predict,
          .fill = options.fill,
          .command_line = options.command_line};
}

Destination file_for(Operation operation, const fs::path& input, const Paths& models,
                     const FileOptions& options) {
  if (options.in_place) return {input, true};
  fs::path output = options.output;
  if (output.empty()) {
    // In the order of Operation.
    constexpr std::array tags = {".model", ".residual", ".sum"};
    output = input.parent_path() / input.stem();
    output.concat(tags.at(static_cast<std::size_t>(operation))).concat(input.extension().string());
  }
  require_distinct(output, {input});
  require_distinct(output, models);
  require_distinct(output, files_of(options.selectors));
  return {output, options.force};
}

}  // namespace

void require_distinct(const std::filesystem::path& output, const Paths& inputs) {
  for (const auto& input : inputs) {
    std::error_code missing;
    if (!std::filesystem::equivalent(output, input, missing)) continue;
    fail(ErrorKind::input,
         "{}: the output would overwrite the input {}; name another file (only subtract or add "
         "with --in-place replaces visibilities)",
         output.string(), input.string());
  }
}

void check_options(Operation operation, const fs::path& input, const Paths& models,
                   const FileOptions& options) {
  validate(options.compute);
  validate(options.selectors);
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

Outcome apply(Operation operation, const fs::path& input, const Paths& models,
              const FileOptions& options, Ranks& ranks, BlockObserver* observer,
              const std::vector<ModelFile>* already_read) try {
  check_options(operation, input, models, options);
  const Stopwatch stopwatch;
  const auto file = ranks.open(input, {.column = options.data_column,
                                       .to_write = !options.explain,
                                       .wait = options.wait,
                                       .x_feed = options.x_feed});
  const Description& description = file->description();
  const bool is_set = !description.column.empty();
  const Destination destination = is_set ? column_for(operation, description, options)
                                         : file_for(operation, input, models, options);
  std::error_code unknown;
  const bool output_exists = is_set
                                 ? std::ranges::count(description.columns, destination.column) > 0
                                 : exists(destination.path, unknown);
  const StartOutput start_copy = [&](const OutputRequest& job) {
    return ranks.start_copy(*file, destination, job, options.memory);
  };
  auto read =
      already_read != nullptr ? std::vector(*already_read) : read_at_root(ranks, models, options);
  Outcome outcome =
      run_job(operation, *file, std::move(read), options, start_copy, ranks, observer);
  outcome.output_exists = output_exists;
  outcome.summary.output = destination.path;
  outcome.summary.data_column = description.column;
  outcome.summary.output_column = destination.column;
  outcome.summary.seconds_total = stopwatch.seconds();
  return outcome;
} catch (const fs::filesystem_error& error) {
  fail(cause::of_errno(error.code().value()), "{}: {}", error.path1().string(),
       error.code().message());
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
