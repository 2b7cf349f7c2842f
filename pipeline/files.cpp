#include "skymodel/files.hpp"

#include "core/fail.hpp"
#include "core/stopwatch.hpp"
#include "engine/planner.hpp"
#include "pipeline/job.hpp"

namespace skymodel::io {
namespace {

namespace fs = std::filesystem;

Destination destination_of(Operation operation, const fs::path& input, const Paths& models,
                           const FileOptions& options) {
  if (options.in_place) {
    if (operation == Operation::predict) {
      fail(ErrorKind::usage, "--in-place is refused for predict, which would discard the data");
    }
    if (!options.output.empty()) fail(ErrorKind::usage, "give --in-place or -o, not both");
    return {input, true};
  }
  fs::path output = options.output;
  if (output.empty()) {
    // In the order of Operation.
    constexpr std::array tags = {".model", ".residual", ".sum"};
    output = input.parent_path() / input.stem();
    output.concat(tags.at(static_cast<std::size_t>(operation))).concat(input.extension().string());
  }
  require_distinct(output, {input});
  require_distinct(output, models);
  return {output, options.force};
}

Summary apply(Operation operation, const fs::path& input, const Paths& models,
              const FileOptions& options) try {
  const Stopwatch stopwatch;
  validate(options.compute);
  if (models.empty()) fail(ErrorKind::usage, "give at least one model");
  const Destination destination = destination_of(operation, input, models, options);
  const std::unique_ptr<VisibilityFile> file = open_visibility_file(input);
  Summary summary = run_job(
      operation, *file, read_model_files(models, options.model), options,
      [&](const auto& history) { return file->start_copy(destination, history, options.memory); });
  summary.output = destination.path;
  summary.seconds_total = stopwatch.seconds();
  return summary;
} catch (const fs::filesystem_error& error) {
  fail(ErrorKind::system, "{}: {}", error.path1().string(), error.code().message());
}

}  // namespace

SkyModel read_model(const fs::path& path, const ModelOptions& options) {
  return read_model_file(path, options).sky;
}

Summary subtract(const fs::path& visibilities, const Paths& models, const FileOptions& options) {
  return apply(Operation::subtract, visibilities, models, options);
}

Summary add(const fs::path& visibilities, const Paths& models, const FileOptions& options) {
  return apply(Operation::add, visibilities, models, options);
}

Summary predict(const fs::path& visibilities, const Paths& models, const FileOptions& options) {
  return apply(Operation::predict, visibilities, models, options);
}

}  // namespace skymodel::io
