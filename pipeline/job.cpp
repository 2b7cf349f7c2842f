#include "pipeline/job.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "core/base/fail.hpp"
#include "core/base/parcel.hpp"
#include "engine/options.hpp"
#include "io/sky/image/components.hpp"
#include "io/sky/selection/selection.hpp"
#include "pipeline/block_processor.hpp"
#include "pipeline/checks/requirements.hpp"
#include "pipeline/checks/warnings.hpp"
#include "pipeline/history/subtraction_history.hpp"
#include "pipeline/stream.hpp"

namespace skymodel::io {
namespace {

/// Passes each warning on once, and none before the work starts, so that a refusal stands alone.
class WarningLog {
 public:
  WarningLog(Warnings& warnings, const Warn& listener) : warnings_(warnings), listener_(listener) {}

  void warn(const std::string& warning) {
    if (std::ranges::count(warnings_, warning) > 0) return;
    warnings_.push_back(warning);
    if (started_ && listener_) listener_(warning);
  }

  void start() {
    started_ = true;
    if (listener_) std::ranges::for_each(warnings_, listener_);
  }

  /// Passes the others' warnings to the root. Those about the rows come once from each rank, with
  /// figures of its own, so from the start of the work only one of each wording is kept.
  void pool(Communicator& comm) {
    const auto wording = [](std::string text) {
      std::erase_if(text, [](unsigned char c) { return std::isalpha(c) == 0; });
      return text;
    };
    for (const std::string& warning : gather(comm, warnings_)) {
      if (!started_ || std::ranges::count(warnings_, wording(warning), wording) == 0) warn(warning);
    }
  }

 private:
  Warnings& warnings_;
  const Warn& listener_;
  bool started_ = false;
};

/// Where offsets are measured from, if that is one direction for every selected row.
std::optional<Direction> sole_centre(const Selection& selection) {
  const std::optional<Direction>& first = selection.fields.front()->centre;
  const bool shared =
      first && std::ranges::all_of(selection.fields, [&](const Field* field) {
        const std::optional<Direction>& it = field->centre;
        return it && it->ra == first->ra && it->dec == first->dec && it->frame == first->frame;
      });
  return shared ? first : std::nullopt;
}

/// Applies the selectors, and returns a mark for each model that is left.
std::vector<ModelMark> choose_and_mark(std::vector<ModelFile>& models, const Selection& selection,
                                       const FileOptions& options, const Warn& warn) {
  const int threads = thread_count(options.compute);
  std::map<std::filesystem::path, std::uint64_t> wholes;
  for (const ModelFile& model : models) wholes[model.path] = fingerprint_value(model, threads);
  std::ranges::for_each(choose_components(models, options.selectors, sole_centre(selection)), warn);
  std::vector<ModelMark> marks;
  for (const ModelFile& model : models) {
    const std::uint64_t whole = wholes.at(model.path);
    marks.push_back({options.selectors.empty() ? whole : fingerprint_value(model, threads), whole});
  }
  return marks;
}

/// Refuses to subtract a model twice by accident, or to undo a subtraction with other settings.
void consult_history(Operation operation, const std::vector<ModelFile>& models,
                     const std::vector<ModelMark>& marks, const Selection& selection,
                     const Warn& warn) {
  const SubtractionHistory past(selection);
  const auto check = [&](const ModelMark& mark, const std::string& name) {
    operation == Operation::subtract ? past.check_subtraction(mark, name, warn)
                                     : past.check_addition(mark, name);
  };
  ModelMark together;
  for (std::size_t index = 0; index < models.size(); ++index) {
    check(marks[index], models[index].path.string());
    past.check_planes(operation, models[index], marks[index], warn);
    together = {together.part + marks[index].part, together.whole + marks[index].whole};
  }
  if (models.size() > 1) check(together, "these files together");
}

}  // namespace

SkyModel joined(std::vector<ModelFile> models) {
  SkyModel sky;
  for (ModelFile& model : models) {
    sky.images.insert(sky.images.end(), model.sky.images.begin(), model.sky.images.end());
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

Outcome run_job(Operation operation, BlockSource& source, std::vector<ModelFile> models,
                const FileOptions& options, const StartOutput& start_output, Communicator& comm,
                BlockObserver* observer) {
  const Selection selection(source, options);
  require_predictable(selection);
  Summary summary = {.rows = selection.rows, .pol_convention = selection.convention};
  WarningLog warnings(summary.warnings, options.on_warning);
  const Warn warn = [&](const std::string& warning) { warnings.warn(warning); };

  std::ranges::for_each(warnings_about(selection, operation), warn);
  if (options.model.cc_version != 0 &&
      std::ranges::none_of(models, [](const ModelFile& it) { return it.cc_version.has_value(); })) {
    warn("--cc-version has no effect, since no model is an AIPS CC table");
  }
  const std::vector<ModelMark> marks = choose_and_mark(models, selection, options, warn);
  std::vector<std::string> history;
  std::set<std::uint64_t> seen;
  for (std::size_t index = 0; index < models.size(); ++index) {
    ModelFile& model = models[index];
    require_predictable(model, selection);
    if (!seen.insert(marks[index].part).second) {
      warn(model.path.string() + ": this model is given twice, and counts twice");
    }
    std::ranges::for_each(warnings_about(model, selection), warn);
    history.push_back(entry_text(operation, model, marks[index], selection));
    summary.flux += total_flux(model);
    summary.components_left_out += model.components_left_out;
    summary.flux_left_out += model.flux_left_out;
    // This comes after the marking, so that the fingerprint is the same with any data.
    for (const Field* field : selection.fields) {
      if (field->centre) snap_to_phase_centre(model, *field->centre);
      // The sky as the ground sees it lies on no grid.
      if (is_drifting(*field)) at_place(model.path.string(), [&] { turn_into_points(model); });
    }
  }
  if (operation == Operation::add || (operation == Operation::subtract && !options.again)) {
    consult_history(operation, models, marks, selection, warn);
  }
  const SkyModel sky = joined(std::move(models));
  summary.components = count_points(sky);
  summary.terms = static_cast<double>(selection.cells) * static_cast<double>(summary.components);

  BlockProcessor processor(sky, selection, operation, options, warn, comm);
  warnings.pool(comm);
  if (options.explain) {
    warnings.start();
    processor.plans().explain(summary);
    processor.pool();
    processor.conclude(summary);
    return {summary};
  }
  if (processor.plans().method() >= Method::delay) source.keep_channels_together();
  source.prefer_blocks_of(processor.plans().block_memory());
  if (observer != nullptr) observer->start(selection, sky, comm);
  const std::unique_ptr<BlockSink> sink =
      start_output({std::move(history), selection, processor.plans().seconds_per_cell()});
  warnings.start();
  processor.start(observer);
  stream(
      source, [&](Block& block) { processor.process(block); }, *sink, comm);
  processor.pool();
  if (observer != nullptr) observer->finish(comm);
  warnings.pool(comm);
  if (!comm.is_root()) return {};
  processor.conclude(summary);
  if (operation == Operation::subtract) {
    std::ranges::for_each(warnings_about(processor.statistics(), selection), warn);
  }
  if (options.verify_rows > 0 && !summary.verify_error) {
    warn("nothing was verified, since no row has a finite baseline longer than zero");
  }
  sink->finish();
  return {summary, processor.statistics()};
}

}  // namespace skymodel::io
