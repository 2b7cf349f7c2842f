#include "pipeline/selection/row_choice.hpp"

#include <algorithm>

#include "core/base/fail.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::io {
namespace {

bool wholly_flagged(const Block& block, std::size_t row) {
  const std::size_t width = block.flags.size() / block.extent.rows;
  return std::ranges::count(std::span(&block.flags[row * width], width), 0) == 0;
}

Instant instant_of(const Block& block, std::size_t row) {
  const auto entry = [&](const std::vector<double>& list) {
    return list.empty() ? NAN : list[row];
  };
  return {block.time[row], entry(block.sidereal_time), entry(block.centre_ra),
          entry(block.centre_dec)};
}

}  // namespace

BlockChannels::BlockChannels(const Extent& extent, const Selection& selection) {
  const std::size_t start = extent.first_channel;
  const std::size_t end = start + extent.channels;
  for (const IndexRange& run : selection.setups[extent.setup].runs) {
    first += std::min(run.end(), start) - std::min(run.first, start);
    const std::size_t from = std::clamp(run.first, start, end);
    const std::size_t to = std::clamp(run.end(), start, end);
    if (from < to) runs.push_back({from - start, to - from});
    count += to - from;
  }
}

std::vector<RowGroup> RowChoice::choose(Block& block, const BlockChannels& channels) {
  rows_.clear();
  block.selected.assign(block.extent.rows, 0);
  if (channels.count == 0) return {};
  for (std::size_t row = 0; row < block.extent.rows; ++row) {
    if (!selection_.takes({block.field[row], block.extent.setup, block.time[row],
                           block.autocorrelation[row] != 0})) {
      continue;
    }
    block.selected[row] = 1;
    if (!usable(block, row)) continue;
    rows_.push_back(row);
    if (selection_.smearing.time) note_timing(block, row);
  }

  const std::vector<Field>& fields = selection_.description.fields;
  const auto key_of = [&](std::size_t row) {
    return std::pair(block.field[row], is_drifting(fields[block.field[row]]) ? block.time[row] : 0);
  };
  if (!std::ranges::is_sorted(rows_, {}, key_of)) std::ranges::stable_sort(rows_, {}, key_of);

  std::vector<RowGroup> groups;
  for (auto first = rows_.begin(); first != rows_.end();) {
    const auto last = std::ranges::upper_bound(first, rows_.end(), key_of(*first), {}, key_of);
    PlanKey key = {block.field[*first], block.extent.setup};
    if (is_drifting(fields[key.field])) key.instant = instant_of(block, *first);
    groups.push_back({key, {first, last}});
    first = last;
  }
  return groups;
}

/// False for a damaged row that its flags excuse. Throws if they don't.
bool RowChoice::usable(const Block& block, std::size_t row) const {
  const Description& file = selection_.description;
  const auto refuse_unless_flagged = [&](std::string_view name, std::string_view fault) {
    if (wholly_flagged(block, row)) return;
    fail(ErrorKind::input, "{}: {}: row {} {}, unless the whole row is flagged", file.path.string(),
         name, block.row_number(row), fault);
  };
  const auto value_of = [](double value, std::string_view unit) {
    return std::isnan(value) ? "is missing or damaged" : fmt::format("is {} {}", value, unit);
  };

  if (const Baseline baseline = baseline_in(block, row); !baseline.usable()) {
    refuse_unless_flagged(file.uvw_name,
                          fmt::format("is ({}, {}, {}) m; each must be finite and within {:g} m",
                                      baseline.u, baseline.v, baseline.w, limits::baseline_metres));
    return false;
  }
  if (is_drifting(file.fields[block.field[row]]) && !is_plausible_time(block.time[row])) {
    refuse_unless_flagged(file.names.time,
                          value_of(block.time[row] + modified_julian_epoch, "as a Julian Date") +
                              "; unprojected and drift-scan rows need a time from 1900 to 2100");
    return false;
  }
  if (file.feeds == FeedLayout::unlike && !file.shared_feed_angles &&
      std::max(block.antenna1[row], block.antenna2[row]) == std::ssize(file.antennas)) {
    refuse_unless_flagged("Header/feed_angle", "needs its antennas in Header/antenna_numbers");
    return false;
  }
  if (selection_.smearing.time && interval_in(block, row) == 0) {
    refuse_unless_flagged(file.names.interval,
                          value_of(block.interval[row], "s") +
                              "; --time-smearing needs an interval above 0 and at most a day");
  }
  return true;
}

void RowChoice::note_timing(const Block& block, std::size_t row) {
  constexpr double rounding = 0.01;  // UVFITS has its times in float.
  const double gap = std::abs(block.time[row] - last_time_) * seconds_in_a_day;
  if (gap > rounding) timing_.closest_times = std::min(timing_.closest_times, gap);
  last_time_ = block.time[row];
  timing_.longest_interval = std::max(timing_.longest_interval, interval_in(block, row));
}

Warnings warnings_about(const RowTiming& timing, const Selection& selection) {
  const auto [closest, longest] = timing;
  if (!std::isfinite(closest) || longest >= closest / 4) return {};
  return {warning(
      "smearing-interval",
      "{}: {} is at most {:.3g} s, though the times are at least {:.3g} s apart; if the data were "
      "averaged over that long, the model has too little time smearing",
      selection.description.path.string(), selection.description.names.interval, longest, closest)};
}

Baseline baseline_in(const RowLabel& row) {
  const auto [u, v, w] = row.uvw;
  // Rounding in an autocorrelation's uvw would give it an imaginary part, which pyuvdata refuses.
  constexpr double millimetre = 1e-3;
  return row.autocorrelation && std::hypot(u, v, w) < millimetre ? Baseline{} : Baseline{u, v, w};
}

Baseline baseline_in(const Block& block, std::size_t row) {
  const double* const uvw = &block.uvw[3 * row];
  return baseline_in(RowLabel{.autocorrelation = block.autocorrelation[row] != 0,
                              .uvw = {uvw[0], uvw[1], uvw[2]}});
}

double interval_in(const Block& block, std::size_t row) {
  const double interval = block.interval[row];
  return interval > 0 && interval <= limits::interval_seconds ? interval : 0;
}

void clear_unpredicted(Block& block, const BlockChannels& channels,
                       const std::vector<RowGroup>& groups, const Description& file) {
  std::vector<std::uint8_t> spared(block.extent.rows);
  for (const RowGroup& group : groups) {
    for (const std::size_t row : group.rows) spared[row] = 1;
  }
  for (std::size_t row = 0; row < block.extent.rows; ++row) {
    if (block.selected[row] == 0 || baseline_in(block, row).usable()) continue;
    if (file.column.empty()) {
      spared[row] = 1;
    } else {
      block.selected[row] = 0;
    }
  }

  const std::size_t correlations = file.setups[block.extent.setup].labels.size();
  const std::size_t width = block.extent.channels * correlations;
  const auto clear_in = [&](auto& data) {
    for (std::size_t row = 0; row < block.extent.rows; ++row) {
      auto* const start = &data[row * width];
      auto* gap = start;
      if (spared[row] != 0) {
        for (const auto [first, count] : channels.runs) {
          std::fill(gap, start + first * correlations, 0);
          gap = start + (first + count) * correlations;
        }
      }
      std::fill(gap, start + width, 0);
    }
  };
  std::visit(clear_in, block.data);
}

}  // namespace skymodel::io
