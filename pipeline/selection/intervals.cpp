#include "pipeline/selection/intervals.hpp"

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/text/parse.hpp"
#include "io/visibilities/conventions.hpp"
#include "pipeline/selection/selection.hpp"

namespace skymodel::io {
namespace {

/// Zero if they are one time. UVFITS has its times in float.
double seconds_between(double time, double other) {
  const double gap = std::abs(time - other) * seconds_in_a_day;
  return gap > 0.01 ? gap : 0;
}

/// The lower one, since a gap between scans is likelier than an integration that was cut short.
double median_of(std::vector<double> gaps) {
  std::ranges::sort(gaps);
  return gaps[(gaps.size() - 1) / 2];
}

}  // namespace

std::optional<double> smearing_seconds(std::string_view option) {
  if (option == "spacing") return {};
  const double seconds = to_number(option).value_or(0);
  if (seconds > 0 && seconds <= limits::interval_seconds) return seconds;
  fail(ErrorKind::usage,
       "--smearing-interval is {}; give `spacing`, or seconds above 0 and at most a day",
       quote(option));
}

Intervals::Intervals(std::string_view option, BlockSource& source) {
  if (option.empty()) return;
  const std::optional<double> seconds = smearing_seconds(option);
  option_ = seconds ? fmt::format("{}", *seconds) : "spacing";
  if (seconds) {
    usual_ = *seconds;
  } else {
    measure_spacings(source);
  }
}

/// Each baseline has its own, since short ones may be averaged for longer. They come from the
/// earliest times in the file, so that they depend on neither the selection nor the rows' order.
void Intervals::measure_spacings(BlockSource& source) {
  constexpr std::size_t enough_times = 8;
  std::map<Key, std::vector<double>> earliest;
  source.survey([&](const RowLabel& row) {
    if (!std::isfinite(row.time)) return;
    by_setup_ = row.setup.has_value();
    std::vector<double>& times = earliest[{row.setup.value_or(0), row.antenna1, row.antenna2}];
    if (std::ranges::any_of(times, [&](double it) { return seconds_between(it, row.time) == 0; }))
      return;
    times.insert(std::ranges::upper_bound(times, row.time), row.time);
    if (times.size() > enough_times) times.pop_back();
  });

  std::vector<double> all;
  for (const auto& [baseline, times] : earliest) {
    std::vector<double> gaps(times.size() - 1);
    std::transform(times.begin() + 1, times.end(), times.begin(), gaps.begin(), seconds_between);
    if (gaps.empty()) continue;
    // A Julian Date in double holds no more.
    const double spacing = std::round(median_of(gaps) * 1e4) / 1e4;
    if (spacing <= limits::interval_seconds) all.push_back(spacings_[baseline] = spacing);
  }
  if (all.empty()) {
    fail(ErrorKind::input,
         "{}: no baseline has two times within a day, so they have no spacing; give "
         "--smearing-interval in seconds",
         source.description().path.string());
  }
  usual_ = median_of(all);
}

double Intervals::of(const RowLabel& row) const {
  if (option_.empty()) {
    return row.interval > 0 && row.interval <= limits::interval_seconds ? row.interval : 0;
  }
  const auto own = spacings_.find({by_setup_ ? row.setup.value() : 0, row.antenna1, row.antenna2});
  return own != spacings_.end() ? own->second : usual_;
}

std::optional<Warning> doubt_about_intervals(const Selection& selection) {
  if (!selection.smearing.time || !selection.intervals.option().empty()) return {};
  constexpr std::size_t most_baselines = 4096;
  std::map<std::tuple<std::optional<std::size_t>, std::int32_t, std::int32_t>, RowLabel> latest;
  double last_time = NAN;
  double closest = INFINITY;
  double longest = 0;
  std::size_t pairs = 0;
  std::size_t overlaps = 0;
  std::pair<double, double> example;
  selection.visit_rows([&](const RowLabel& row, std::size_t) {
    if (const double gap = seconds_between(row.time, last_time); gap > 0)
      closest = std::min(closest, gap);
    last_time = row.time;
    longest = std::max(longest, selection.intervals.of(row));

    const std::tuple baseline(row.setup, row.antenna1, row.antenna2);
    if (latest.size() == most_baselines && !latest.contains(baseline)) return;
    const RowLabel before = std::exchange(latest.try_emplace(baseline, row).first->second, row);
    const double gap = seconds_between(row.time, before.time);
    if (gap == 0) return;
    pairs += 1;
    const double interval = std::min(selection.intervals.of(row), selection.intervals.of(before));
    if (interval <= 1.5 * gap) return;
    if (overlaps++ == 0) example = {interval, gap};
  });

  const auto doubt = [&](const std::string& fact) {
    return warning("smearing-interval",
                   "{}: {} {}; give --smearing-interval with the true seconds, or with `spacing`",
                   selection.description.path.string(), selection.description.names.interval, fact);
  };
  if (10 * overlaps > pairs) {
    return doubt(fmt::format(
        "is {:.4g} s where a baseline's rows are {:.4g} s apart, so the model is smeared too much",
        example.first, example.second));
  }
  if (constexpr double hour = 3600; pairs == 0 && longest > hour) {
    return doubt(fmt::format("is up to {:.5g} s, which is unlikely for one integration", longest));
  }
  if (longest == 0 || !std::isfinite(closest) || longest >= closest / 4) return {};
  return doubt(fmt::format(
      "is at most {:.3g} s, though the times are at least {:.3g} s apart; if the data were "
      "averaged over that long, the model has too little time smearing",
      longest, closest));
}

}  // namespace skymodel::io
