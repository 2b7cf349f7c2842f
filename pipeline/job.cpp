#include "pipeline/job.hpp"

#include <set>

#include "core/fail.hpp"
#include "pipeline/block_processor.hpp"
#include "pipeline/history.hpp"
#include "pipeline/stream.hpp"
#include "pipeline/warnings.hpp"

namespace skymodel::io {
namespace {

void refuse_repeat(const ModelFile& model, const std::string& mark, const Selection& selection) {
  for (const Field* field : selection.fields) {
    if (times_subtracted(selection.description.history, mark, field->id) <= 0) continue;
    fail(ErrorKind::input,
         "{}: its history says that the model in {} is already subtracted from field {}; give "
         "--again to subtract it once more",
         selection.description.path.string(), model.path.string(), to_string(*field));
  }
}

SkyModel merge(std::vector<ModelFile> models) {
  SkyModel sky;
  for (ModelFile& model : models) {
    auto& more = model.sky.components;
    if (sky.components.empty()) {
      sky.components = std::move(more);
    } else {
      sky.components.insert(sky.components.end(), std::make_move_iterator(more.begin()),
                            std::make_move_iterator(more.end()));
    }
  }
  return sky;
}

}  // namespace

std::vector<ModelFile> read_models(const Paths& paths, const ModelOptions& options) {
  std::vector<ModelFile> models;
  for (const auto& path : paths) {
    models.push_back(read_model_file(path, options.format, options.cc_version));
  }
  return models;
}

void require_distinct(const std::filesystem::path& output, const Paths& inputs) {
  for (const auto& input : inputs) {
    std::error_code missing;
    if (!std::filesystem::equivalent(output, input, missing)) continue;
    fail(ErrorKind::input,
         "{}: the output would overwrite the input {}; name another file (only --in-place replaces "
         "visibilities)",
         output.string(), input.string());
  }
}

Summary run_job(Operation operation, BlockSource& source, std::vector<ModelFile> models,
                const FileOptions& options,
                const std::function<std::unique_ptr<BlockSink>()>& start_output) {
  const Selection selection(source.description(), options.field, options.pol_convention);
  Summary summary = {.rows = selection.rows, .pol_convention = selection.convention};
  const auto warn = [&](const Warnings& warnings) {
    for (const std::string& warning : warnings) {
      summary.warnings.push_back(warning);
      if (options.on_warning) options.on_warning(warning);
    }
  };

  Warnings doubts = warnings_about(selection.description);
  std::vector<std::string> history;
  std::set<std::string> marks;
  for (const ModelFile& model : models) {
    selection.require_predictable(model);
    const std::string mark = fingerprint(model.sky);
    if (operation == Operation::subtract && !options.again) refuse_repeat(model, mark, selection);
    if (!marks.insert(mark).second) {
      doubts.push_back(model.path.string() + ": this model is given twice, and counts twice");
    }
    for (std::string& doubt : warnings_about(model, selection)) doubts.push_back(std::move(doubt));
    history.push_back(history_line(operation, model, selection));
  }
  const SkyModel sky = merge(std::move(models));
  summary.components = sky.components.size();
  summary.terms = static_cast<double>(selection.cells) * static_cast<double>(summary.components);
  summary.flux = total_flux(sky);

  BlockProcessor processor(sky, selection, operation, options);
  const std::unique_ptr<BlockSink> sink = start_output();
  warn(doubts);
  stream(
      source, [&](Block& block) { processor.process(block); }, *sink);
  processor.conclude(summary);
  if (operation == Operation::subtract) {
    warn(warnings_about(processor.statistics(), selection.convention));
  }
  sink->finish(history);
  return summary;
}

}  // namespace skymodel::io
