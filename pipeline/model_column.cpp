#include "pipeline/model_column.hpp"

#include <map>

#include "core/base/fail.hpp"
#include "engine/options.hpp"
#include "io/hash.hpp"
#include "pipeline/combiner.hpp"
#include "pipeline/history/subtraction_history.hpp"
#include "pipeline/model_scale.hpp"
#include "pipeline/prepare.hpp"
#include "pipeline/selection/typical_uvw.hpp"
#include "pipeline/stream.hpp"

namespace skymodel::io {
namespace {

/// The column's name is the `whole`, and some of the selected rows stand for what it now holds.
ModelMark mark_of_column(const std::string& name, const Selection& selection,
                         const JobOutput& output) {
  constexpr std::size_t most_rows = 64;
  const std::size_t step = divide_up(selection.rows, most_rows) | 1;
  std::vector<IndexRange> rows;
  std::size_t seen = 0;
  selection.visit_rows_without_uvw([&](const RowLabel&, std::size_t number) {
    if (seen++ % step == 0) rows.push_back({number, 1});
  });
  Hash hash;
  for (const unsigned char letter : name) hash.add(letter);
  const std::uint64_t whole = hash.value();
  const auto source = output.read_again(rows);
  for (Block block; source->read(block);) {
    for (const std::complex<float> it : block.model) hash.add({it.real(), it.imag()});
  }
  return {hash.value(), whole};
}

/// As [row of the group][selected channel][correlation]. Where the data are flagged, other programs
/// may leave NaN, which is taken as zero.
void gather_column(const Block& block, const BlockChannels& channels, const RowGroup& group,
                   const std::string& name, std::vector<std::complex<float>>& model) {
  const std::size_t width = block.model.size() / block.extent.rows;
  const std::size_t correlations = width / block.extent.channels;
  model.clear();
  for (const std::size_t row : group.rows) {
    for (const IndexRange& run : channels.runs) {
      const IndexRange samples = {row * width + run.first * correlations, run.count * correlations};
      for (std::size_t index = samples.first; index < samples.end(); ++index) {
        const std::complex<float> value = block.model[index];
        const bool finite = std::isfinite(value.real()) && std::isfinite(value.imag());
        if (!finite && block.flags[index] == 0) {
          fail(ErrorKind::input, "{}: row {} has a value that is not finite, and is not flagged",
               name, block.row_number(row));
        }
        model.push_back(finite ? value : 0);
      }
    }
  }
}

}  // namespace

void check_model_column(Operation operation, const std::filesystem::path& input,
                        const Paths& models, const FileOptions& options) {
  if (operation == Operation::predict || operation == Operation::peel)
    fail(ErrorKind::usage, "--model-column is for subtract, add and divide");
  if (!models.empty()) fail(ErrorKind::usage, "give models or --model-column, not both");
  if (is_visibility_file(input) && !is_measurement_set(input))
    fail(ErrorKind::usage, "{}: --model-column is only for Measurement Sets", input.string());
  const Options& compute = options.compute;
  const std::map<std::string_view, bool> given = {
      {"a beam, gains or feed rotation", JobTerms::wanted(options)},
      {"--direction", !options.directions.empty()},
      {"a selector", !options.selectors.empty()},
      {"smearing", compute.time_smearing || compute.bandwidth_smearing},
      {"--horizon", options.horizon.has_value()},
      {"--verify", options.verify_rows > 0}};
  for (const auto& [name, is_given] : given) {
    if (is_given)
      fail(ErrorKind::usage, "--model-column is taken as it stands; leave out {}", name);
  }
}

Outcome run_column_pass(Operation operation, BlockSource& source, const FileOptions& options,
                        const JobOutput& output, BlockObserver* observer, WarningLog& warnings) {
  const Selection selection(source, options);
  const Warn warn = [&](const Warning& it) { warnings.warn(it); };
  const ModelFile column = {.path = "column " + options.model_column};
  const ModelMark mark = mark_of_column(options.model_column, selection, output);
  const std::vector<std::string> history =
      entry_texts(operation, column, mark, selection,
                  settings_of(operation, 1, selection, options, output.settings));
  Summary summary = {.device = "cpu",
                     .pol_convention = selection.convention,
                     .models = {{column.path.string(), fmt::format("{:016x}", mark.part)}},
                     .skipped = is_done(history, selection, options, output),
                     .scale_applied = selection.model_scale};
  if (summary.skipped) return {summary};
  summary.rows = selection.rows;
  if (operation == Operation::subtract && !options.again)
    SubtractionHistory(selection).check_subtraction(mark, column.path.string(), warn);
  if (operation == Operation::add)
    SubtractionHistory(selection).check_addition(mark, column.path.string(), warn);
  if (operation == Operation::divide && !options.again) check_division(history, selection);
  warnings.warn(warnings_about(selection, operation));
  if (output.warnings) warnings.warn(output.warnings(selection));

  Combiner combiner(selection.description, operation, thread_count(options.compute));
  if (options.explain) {
    if (output.check) output.check();
    summary.plan = {"read the " + column.path.string()};
    warnings.check();
  } else {
    const SkyModel no_components;
    if (observer != nullptr)
      observer->start(selection, no_components, typical_uvw(selection, true));
    source.prefer_blocks_of(cached_memory);
    const auto sink = output.start({history, selection, 0});
    warnings.check();
    RowChoice row_choice(selection);
    std::vector<std::complex<float>> model;
    const std::string name =
        fmt::format("{}: {}", selection.description.path.string(), options.model_column);
    double cells_done = 0;
    const auto combine = [&](Block& block) {
      const BlockChannels channels(block.extent, selection);
      for (const RowGroup& group : row_choice.choose(block, channels)) {
        gather_column(block, channels, group, name, model);
        scale_model(std::span(model), selection.model_scale);
        if (observer != nullptr) observer->see(block, channels, group, model.data());
        combiner.combine(block, channels, group.rows, model.data());
        cells_done += static_cast<double>(group.rows.size() * channels.count);
      }
      if (options.compute.progress)
        options.compute.progress(cells_done, static_cast<double>(selection.cells));
    };
    stream(source, combine, *sink, {}, Load::light);
    if (observer != nullptr) {
      observer->close_sums();
      observer->finish();
    }
    summarise_fit(combiner.statistics(), operation, summary);
    if (combiner.statistics().weight > 0 && combiner.statistics().model == 0)
      warn(warning("predicts-zero", "{}: it is zero wherever the data count", name));
    warnings.warn(warnings_about(combiner.statistics(), operation, selection, 1));
    warnings.check();
    sink->finish();
  }
  warnings.copy_to(summary);
  return {summary, combiner.statistics()};
}

}  // namespace skymodel::io
