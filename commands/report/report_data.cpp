#include "commands/report/report_data.hpp"

#include "commands/report/fit_plots.hpp"
#include "commands/report/gain_plots.hpp"
#include "core/base/fail.hpp"
#include "core/sky/image.hpp"
#include "engine/options.hpp"

namespace skymodel::commands {

ReportData::ReportData(const io::FileOptions& options)
    : memory_{options.memory}, threads_(thread_count(options.compute)) {}

ReportData::~ReportData() = default;

void ReportData::start(const io::Selection& selection, const SkyModel& sky,
                       std::vector<Triple> uvw) {
  constexpr double most_cells = 5e7;
  notes.clear();
  file_ = &selection.description;
  row_share_ = std::min(1.0, most_cells / static_cast<double>(selection.cells));
  if (row_share_ < 1)
    notes.push_back(
        fmt::format("To save time, the images and the averages below are from an even sample of "
                    "{:.2g}% of the rows.",
                    100 * row_share_));

  const Coverage coverage(selection, std::move(uvw));
  rows_.emplace(selection);
  field_ = *std::ranges::max_element(selection.fields, {}, &io::Field::cells);
  field_index_ = field_ - selection.description.fields.data();
  try {
    start_images(selection, sky, coverage);
  } catch (const Error& error) {
    notes.push_back(fmt::format("There are no images: {}.", error.what()));
  }
  if (coverage.empty()) return;
  plots_ = std::make_unique<FitPlots>(selection, coverage, field_index_, rms_offset(marks),
                                      memory_.report_table());
}

void ReportData::start_images(const io::Selection& selection, const SkyModel& sky,
                              const Coverage& coverage) {
  constexpr std::size_t most_marks = 200;
  require_imageable(selection, *field_);
  marks =
      brightest_of(sky, field_->centre, most_marks, io::apparent_fluxes_in(selection, threads_));
  for (Marker& mark : marks) mark.flux *= selection.model_scale.value_or(1);
  if (selection.model_scale == 0.0) marks.clear();
  comparison_.emplace(marks, coverage, rows_.value().observation(), memory_.report_grids(),
                      threads_);

  if (selection.terms.has_beam()) notes.emplace_back("The images are not corrected for the beam.");
  if (selection.fields.size() > 1)
    notes.push_back(fmt::format("The images are of field {} alone.", to_string(*field_)));
  if (marks.empty()) return;
  notes.push_back(fmt::format("The components' circles give apparent Stokes I at {:.6g} MHz.",
                              selection.middle_of_band().frequency / 1e6));
  if (const std::size_t points = count_points(sky); points > marks.size())
    notes.back() +=
        fmt::format(" They mark the brightest {} of {} components.", marks.size(), points);
}

void ReportData::see(const io::Block& block, const io::BlockChannels& channels,
                     const io::RowGroup& group, Model model) {
  const auto sampled = [&](std::size_t row) {
    return draw_for_row(block.row_number(row)) < row_share_;
  };
  if (plots_) plots_->add(block, channels, group, model, sampled);
  if (!rows_ || !comparison_ || group.key.field != field_index_) return;
  rows_->load(block, channels, group, model, sampled);
  if (!rows_->rows.empty()) comparison_->add(*rows_);
}

void ReportData::see_gains(const std::filesystem::path& h5parm) {
  gains_ = plot_gains(h5parm);
}

std::vector<std::span<double>> ReportData::close_sums() {
  std::vector<std::span<double>> sums;
  if (plots_) sums = plots_->sums();
  if (comparison_) std::ranges::copy(comparison_->close_sums(), std::back_inserter(sums));
  return sums;
}

void ReportData::finish() {
  if (plots_) sections = plots_->sections();
  plots_.reset();
  if (gains_) sections.insert(sections.begin(), *gains_);
  if (!comparison_) return;
  const Caption before = {source_text(file_->path, file_->column),
                          "Stokes I, natural",
                          field_->centre,
                          {},
                          unit_of(*file_)};
  Caption after = before;
  after.source += ", less the model";
  images = comparison_->finish({before, after});
  const auto outside = std::ranges::count_if(marks, [&](const Marker& it) {
    return !images.empty() && !images.front().point_of(it.l, it.m);
  });
  if (outside > 0)
    notes.push_back(fmt::format(
        "The model spreads too far for the images, so they leave out {} of the circles.", outside));
  if (images.empty()) {
    notes.emplace_back(
        "There are no images, since no cross-correlation of Stokes I has any weight.");
  } else if (comparison_->share_left_out() > 0) {
    notes.push_back(
        fmt::format("To show more of the model, the images leave out the longest baselines, "
                    "which have {:.2g}% of the weight.",
                    100 * comparison_->share_left_out()));
  }
  comparison_.reset();
}

}  // namespace skymodel::commands
