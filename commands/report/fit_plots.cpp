#include "commands/report/fit_plots.hpp"

#include "commands/drawing/sky_picture.hpp"

namespace skymodel::commands {

FitPlots::FitPlots(const io::Selection& selection, const Coverage& coverage, std::size_t field,
                   double offset, std::size_t memory)
    : selection_(selection),
      field_(field),
      census_(selection, field),
      rows_(selection),
      curves_(coverage, rows_.observation()),
      uv_coverage_(coverage, rows_.observation(), selection.cells, memory),
      chi_squared_(census_, memory) {
  if (!io::is_drifting(selection.description.fields[field])) {
    if (VisibilityPoints::suits(census_))
      points_.emplace(census_, rows_.observation(), offset * coverage.longest(), memory);
  } else if (!census_.times.empty()) {
    waterfall_.emplace(census_, rows_.observation(), memory);
    delays_.emplace(selection, census_, memory);
  }
}

void FitPlots::add(const io::Block& block, const io::BlockChannels& channels,
                   const io::RowGroup& group, io::BlockObserver::Model model,
                   const io::RowFilter& sampled) {
  const auto is_of_field = [&](std::size_t row) { return block.field[row] == field_; };
  visit_powers(selection_, block, channels, group, model, sampled, [&](const RowPowers& row) {
    curves_.add(row);
    uv_coverage_.add(row);
    chi_squared_.add(row);
    if (waterfall_ && row.label.field == field_) waterfall_->add(row);
  });
  if (points_) {
    rows_.load(block, channels, group, model, [&](std::size_t row) {
      return is_of_field(row) && points_->wants(block.time[row]);
    });
    points_->add(block, rows_);
  }
  if (delays_) {
    rows_.load(block, channels, group, model,
               [&](std::size_t row) { return delays_->wants(block.row_number(row)); });
    delays_->add(block, rows_);
  }
}

std::vector<std::span<double>> FitPlots::sums() {
  std::vector<std::span<double>> sums = curves_.sums();
  sums.push_back(uv_coverage_.sums());
  std::ranges::copy(chi_squared_.sums(), std::back_inserter(sums));
  if (points_) sums.push_back(points_->sums());
  if (waterfall_) sums.push_back(waterfall_->sums());
  if (delays_) std::ranges::copy(delays_->sums(), std::back_inserter(sums));
  return sums;
}

std::vector<Section> FitPlots::sections() const {
  const std::string unit = unit_of(selection_.description);
  const std::vector<std::string> names = census_.antenna_names(selection_);
  std::vector<Section> sections;
  if (waterfall_ && delays_) {
    sections.push_back(
        {"Drift scan",
         {"The waterfalls show the rms over all the baselines, on one colour scale."},
         waterfall_->plots(unit)});
    delays_->add_to(sections.back(), unit);
  }
  if (points_) std::ranges::copy(points_->sections(names, unit), std::back_inserter(sections));
  if (!sections.empty() && selection_.fields.size() > 1) {
    sections.front().notes.push_back("These are of field " +
                                     to_string(selection_.description.fields[field_]) + " alone.");
  }
  const std::array general = {
      Section{"The rms",
              {"As in the summary, it is weighted, and over the unflagged parallel hands of the "
               "cross-correlations."},
              {curves_.by_length(unit), curves_.by_channel(unit)}},
      Section{"The uv coverage", {"The darkest cells fit worst."}, {uv_coverage_.plot(unit)}},
      chi_squared_.section(names)};
  sections.insert(waterfall_ ? sections.end() : sections.begin(), general.begin(), general.end());
  return sections;
}

}  // namespace skymodel::commands
