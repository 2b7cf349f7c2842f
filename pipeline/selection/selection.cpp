#include "pipeline/selection/selection.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "pipeline/model_scale.hpp"

namespace skymodel::io {
namespace {

/// False for a Measurement Set with several setups, where each row has one of them.
bool rows_have_every_setup(const Description& file) {
  std::size_t channels = 0;
  for (const SpectralSetup& setup : file.setups) channels += setup.frequencies.size();
  return std::ranges::all_of(file.fields,
                             [&](const Field& it) { return it.cells == it.rows * channels; });
}

}  // namespace

Selection::Selection(BlockSource& source, const FileOptions& options)
    : description(source.description()),
      convention(
          options.pol_convention.value_or(description.convention.value_or(PolConvention::average))),
      smearing{options.compute.time_smearing, options.compute.bandwidth_smearing},
      windows(options.windows),
      times(at_place("--time-range", [&] { return TimeRange(options.time_range); })),
      skip_autos(options.skip_autos),
      setups(description.setups.size()),
      source_(source),
      chosen_(description.fields.size()) {
  at_place(description.path.string(), [&] {
    fields = choose_fields(description.fields, options.field);
    choose_channels();
  });
  if (fields.size() < description.fields.size()) named_fields = fields;
  for (const Field* field : fields) chosen_[field - description.fields.data()] = true;
  count_rows();
  if (rows == 0) fail_as_empty();
  take_model_options(options);

  for (std::size_t setup = 0; setup < setups.size(); ++setup) {
    if (setups[setup].rows == 0) setups[setup] = {};
    channels += setups[setup].channels;
    cells += setups[setup].rows * setups[setup].channels;
    for (const double frequency : selected(setup, &SpectralSetup::frequencies)) {
      lowest_frequency = std::min(lowest_frequency, frequency);
      highest_frequency = std::max(highest_frequency, frequency);
    }
  }
}

void Selection::take_model_options(const FileOptions& options) {
  if (options.horizon) {
    horizon = *options.horizon * degree;
    if (has_horizon()) model_options.push_back(fmt::format("--horizon {}", *options.horizon + 0));
    if (!has_horizon() && drifts()) model_options.emplace_back("--horizon none");
  }
  if (smearing.time && !options.smearing_interval.empty()) {
    intervals = Intervals(options.smearing_interval, source_);
    model_options.push_back("--smearing-interval " + intervals.option());
  }
  if (options.x_feed) {
    model_options.emplace_back(options.x_feed == XFeed::east ? "--x-feed east" : "--x-feed north");
  }
  model_scale = given_scale(options);
  if (model_scale.value_or(1) != 1)
    model_options.push_back(fmt::format("--model-scale {}", *model_scale));
}

void Selection::take_terms(const FileOptions& options) {
  terms = JobTerms(options, source_, *this);
  if (!terms.has_beam()) return;
  horizon_is_implied = !horizon;
  if (horizon_is_implied) {
    horizon = 0;
    model_options.insert(model_options.begin(), "--horizon 0");
  } else if (!has_horizon() && !drifts()) {
    model_options.insert(model_options.begin(), "--horizon none");
  }
}

std::vector<double> Selection::across(const std::vector<std::size_t>& some,
                                      std::vector<double> SpectralSetup::*list) const {
  std::vector<double> all;
  for (const std::size_t setup : some)
    std::ranges::copy(selected(setup, list), std::back_inserter(all));
  return all;
}

std::optional<Direction> Selection::sole_centre() const {
  const std::optional<Direction>& first = fields.front()->centre;
  const bool shared =
      first && std::ranges::all_of(fields, [&](const Field* field) {
        const std::optional<Direction>& it = field->centre;
        return it && it->ra == first->ra && it->dec == first->dec && it->frame == first->frame;
      });
  return shared ? first : std::nullopt;
}

Selection::Middle Selection::middle_of_band() const {
  const double middle = (lowest_frequency + highest_frequency) / 2;
  Middle nearest = {0, INFINITY};
  for (std::size_t setup = 0; setup < setups.size(); ++setup) {
    if (setups[setup].rows == 0) continue;
    const auto [low, high] = std::ranges::minmax(selected(setup, &SpectralSetup::frequencies));
    const double own = std::clamp(middle, low, high);
    if (std::abs(own - middle) < std::abs(nearest.frequency - middle)) nearest = {setup, own};
  }
  if (std::abs(nearest.frequency - middle) < 0.1 * middle) nearest.frequency = middle;
  return nearest;
}

bool Selection::has_horizon() const {
  return horizon && *horizon > -90 * degree;
}

bool Selection::drifts() const {
  return std::ranges::any_of(fields, [](const Field* field) { return is_drifting(*field); });
}

void Selection::choose_channels() {
  const std::set<int> wanted(windows.begin(), windows.end());
  std::set<int> present;
  for (std::size_t index = 0; index < setups.size(); ++index) {
    const SpectralSetup& setup = description.setups[index];
    auto& runs = setups[index].runs;
    if (!wanted.empty() && setup.windows.size() != setup.frequencies.size()) {
      fail(ErrorKind::input, "--window needs {}, which is missing or damaged",
           description.names.windows);
    }
    for (std::size_t channel = 0; channel < setup.frequencies.size(); ++channel) {
      if (!wanted.empty()) {
        present.insert(setup.windows[channel]);
        if (!wanted.contains(setup.windows[channel])) continue;
      }
      if (runs.empty() || runs.back().end() < channel) runs.push_back({channel});
      runs.back().count += 1;
      setups[index].channels += 1;
    }
  }
  for (const int id : wanted) {
    if (present.contains(id)) continue;
    fail(ErrorKind::input, "there is no window {}; its windows are {}", id,
         fmt::join(present, ", "));
  }
  windows.assign(wanted.begin(), wanted.end());
  if (wanted == present) windows.clear();
}

void Selection::visit_rows_without_uvw(const RowVisitor& visit) const {
  std::size_t number = 0;
  source_.survey_without_uvw([&](const RowLabel& row) { visit_if_taken(row, number++, visit); });
}

void Selection::visit_rows(const RowVisitor& visit) const {
  std::size_t number = 0;
  source_.survey([&](const RowLabel& row) { visit_if_taken(row, number++, visit); });
}

void Selection::visit_rows(IndexRange part, const RowVisitor& visit) const {
  std::size_t number = part.first;
  source_.survey_part(part, [&](const RowLabel& row) { visit_if_taken(row, number++, visit); });
}

void Selection::visit_if_taken(const RowLabel& row, std::size_t number,
                               const RowVisitor& visit) const {
  if (!takes(row)) return;
  if (times.limited() && !std::isfinite(row.time)) {
    fail(ErrorKind::input, "{}: --time-range needs {}, which is missing or damaged at row {}",
         description.path.string(), description.names.time, number);
  }
  visit(row, number);
}

void Selection::count_rows() {
  std::vector<bool> used(chosen_.size());
  SetupSelection every_setup;
  const auto count = [&](std::size_t field, std::optional<std::size_t> setup, std::size_t more) {
    SetupSelection& total = setup ? setups[*setup] : every_setup;
    if (total.rows == 0) total.first_field = field;
    total.rows += more;
    rows += more;
    used[field] = true;
  };
  if (times.limited() || skip_autos || !rows_have_every_setup(description)) {
    visit_rows_without_uvw(
        [&](const RowLabel& row, std::size_t) { count(row.field, row.setup, 1); });
  } else {
    for (const Field* field : fields) count(field - description.fields.data(), {}, field->rows);
  }

  for (SetupSelection& setup : setups) {
    if (setup.channels == 0 || every_setup.rows == 0) continue;
    setup.rows += every_setup.rows;
    setup.first_field = every_setup.first_field;
  }
  std::erase_if(fields, [&](const Field* it) { return !used[it - description.fields.data()]; });
}

void Selection::fail_as_empty() const {
  std::size_t all = 0;
  std::size_t autos = 0;
  double first = NAN;
  double last = NAN;
  std::set<std::size_t> used_setups;
  source_.survey([&](const RowLabel& row) {
    if (!chosen_[row.field]) return;
    all += 1;
    autos += row.autocorrelation ? 1 : 0;
    first = std::fmin(first, row.time);
    last = std::fmax(last, row.time);
    if (row.setup) used_setups.insert(*row.setup);
  });
  std::set<int> ids;
  for (std::size_t setup = 0; setup < setups.size(); ++setup) {
    if (!used_setups.empty() && !used_setups.contains(setup)) continue;
    ids.insert(description.setups[setup].windows.begin(), description.setups[setup].windows.end());
  }

  std::string contents = fmt::format("{} rows", all);
  if (skip_autos) contents += fmt::format(", of which {} are autocorrelations", autos);
  if (!windows.empty()) contents += fmt::format(", in the windows {}", fmt::join(ids, ", "));
  if (times.limited())
    contents += fmt::format(", from {} to {} UTC", iso_time(first), iso_time(last));
  fail(ErrorKind::input, "{}: no row is selected; {} has {}", description.path.string(),
       named_fields.empty() ? "the file" : "field " + to_string(named_fields), contents);
}

bool Selection::has_correlation(const std::function<bool(Correlation)>& test) const {
  for (std::size_t setup = 0; setup < setups.size(); ++setup) {
    if (setups[setup].rows > 0 && std::ranges::any_of(description.setups[setup].labels, test)) {
      return true;
    }
  }
  return false;
}

std::string_view to_string(Phasing phasing) {
  constexpr std::array names = {"sidereal", "moving", "a drift scan", "unprojected", "near-field"};
  return names.at(static_cast<std::size_t>(phasing));
}

std::string_view to_string(PolConvention convention) {
  return convention == PolConvention::sum ? "sum" : "avg";
}

}  // namespace skymodel::io
