#include "pipeline/job.hpp"

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "pipeline/block_processor.hpp"
#include "pipeline/history.hpp"
#include "pipeline/stream.hpp"
#include "pipeline/warnings.hpp"

namespace skymodel::io {
namespace {

/// Refuses to subtract a model twice by accident, or to undo a subtraction by half or double.
void consult_history(Operation operation, const ModelFile& model, const std::string& mark,
                     const Selection& selection, const FileOptions& options) {
  const Description& file = selection.description;
  for (const Field* field : selection.fields) {
    const auto standing = standing_subtractions(file.history, mark, *field);
    if (standing.empty()) continue;
    if (operation == Operation::subtract && !options.again) {
      fail(ErrorKind::input,
           "{}: its history says that the model in {} is already subtracted from field {}; give "
           "--again to subtract it once more",
           file.path.string(), model.path.string(), to_string(*field));
    }
    if (operation == Operation::add && standing.back() != selection.convention) {
      fail(ErrorKind::input,
           "{0}: its history says that the model in {1} was subtracted with --pol-convention {2}; "
           "give --pol-convention {2} to undo that",
           file.path.string(), model.path.string(), to_string(standing.back()));
    }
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
                const FileOptions& options, const StartOutput& start_output) {
  const Selection selection(source.description(), options.field, options.pol_convention);
  Summary summary = {.rows = selection.rows, .pol_convention = selection.convention};
  const auto warn = [&](const Warnings& warnings) {
    for (const std::string& warning : warnings) {
      summary.warnings.push_back(warning);
      if (options.on_warning) options.on_warning(warning);
    }
  };

  Warnings doubts = warnings_about(selection, operation);
  if (options.model.cc_version != 0 &&
      std::ranges::none_of(models, [](const ModelFile& it) { return it.cc_version.has_value(); })) {
    doubts.emplace_back("--cc-version has no effect, since no model is an AIPS CC table");
  }
  std::vector<std::string> history;
  std::set<std::string> marks;
  for (ModelFile& model : models) {
    selection.require_predictable(model);
    const std::string mark = fingerprint(model.sky);
    consult_history(operation, model, mark, selection, options);
    if (!marks.insert(mark).second) {
      doubts.push_back(model.path.string() + ": this model is given twice, and counts twice");
    }
    for (std::string& doubt : warnings_about(model, selection)) doubts.push_back(std::move(doubt));
    history.push_back(history_line(operation, model, selection));
    // This comes last, so that the fingerprint is the same with any data.
    for (const Field* field : selection.fields) {
      if (field->centre) anchor_image(model, *field->centre);
    }
  }
  const SkyModel sky = merge(std::move(models));
  summary.components = sky.components.size();
  summary.terms = static_cast<double>(selection.cells) * static_cast<double>(summary.components);
  summary.flux = total_flux(sky);

  BlockProcessor processor(sky, selection, operation, options);
  const std::unique_ptr<BlockSink> sink = start_output(std::move(history));
  warn(doubts);
  warn(processor.warnings());
  const auto heard = std::ssize(processor.warnings());
  stream(
      source, [&](Block& block) { processor.process(block); }, *sink);
  warn({processor.warnings().begin() + heard, processor.warnings().end()});
  processor.conclude(summary);
  if (operation == Operation::subtract) {
    warn(warnings_about(processor.statistics(), selection));
  }
  if (options.verify_rows > 0 && !summary.verify_error) {
    warn({"nothing was verified, since no row has a finite baseline longer than zero"});
  }
  sink->finish();
  return summary;
}

}  // namespace skymodel::io
