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
    const RowLabel label = block.label(row);
    if (!selection_.takes(label)) continue;
    block.selected[row] = 1;
    const std::optional<RowFault> fault = fault_of(label, block.row_number(row), selection_);
    if (fault && !wholly_flagged(block, row)) fail(ErrorKind::input, "{}", fault->text);
    if (!fault || fault->has_model) rows_.push_back(row);
  }

  const std::vector<Field>& fields = selection_.description.fields;
  const auto key_of = [&](std::size_t row) {
    const bool timed = by_time_ || is_drifting(fields[block.field[row]]);
    return std::pair(block.field[row], timed ? block.time[row] : 0);
  };
  if (!std::ranges::is_sorted(rows_, {}, key_of)) std::ranges::stable_sort(rows_, {}, key_of);

  std::vector<RowGroup> groups;
  for (auto first = rows_.begin(); first != rows_.end();) {
    const auto last = std::ranges::upper_bound(first, rows_.end(), key_of(*first), {}, key_of);
    groups.push_back(
        {plan_key_of(block.label(*first), block.extent.setup, selection_), {first, last}});
    first = last;
  }
  return groups;
}

std::optional<RowFault> fault_of(const RowLabel& row, std::size_t number,
                                 const Selection& selection) {
  const Description& file = selection.description;
  const auto fault = [&](std::string_view name, std::string_view fact) {
    return RowFault{fmt::format("{}: {}: row {} {}, unless the whole row is flagged",
                                file.path.string(), name, number, fact)};
  };
  const auto value_of = [](double value, std::string_view unit) {
    return std::isnan(value) ? "is missing or damaged" : fmt::format("is {} {}", value, unit);
  };

  if (const Baseline baseline = baseline_in(row); !baseline.usable()) {
    return fault(file.uvw_name,
                 fmt::format("is ({}, {}, {}) m; each must be finite and within {:g} m", baseline.u,
                             baseline.v, baseline.w, limits::baseline_metres));
  }
  const bool drifts = is_drifting(file.fields[row.field]);
  const JobTerms::Traits& terms = selection.terms.traits();
  if (!is_plausible_time(row.time) && (drifts || terms.by_time || selection.has_horizon())) {
    const char* const who = drifts          ? "unprojected and drift-scan rows need"
                            : terms.by_time ? "beams, feed rotation and gains need"
                                            : "--horizon needs";
    return fault(file.names.time,
                 fmt::format("{}; {} a time from 1900 to 2100",
                             value_of(row.time + modified_julian_epoch, "as a Julian Date"), who));
  }
  if (terms.by_antenna && std::max(row.antenna1, row.antenna2) >= std::ssize(file.antennas)) {
    return fault("the table of antennas",
                 "has an antenna that is not listed, which beams, feed rotation and gains need");
  }
  if (file.feeds == FeedLayout::unlike && !file.shared_feed_angles &&
      std::max(row.antenna1, row.antenna2) == std::ssize(file.antennas)) {
    return fault("Header/feed_angle", "needs its antennas in Header/antenna_numbers");
  }
  if (!selection.smearing.time || selection.intervals.of(row) > 0) return {};
  RowFault unsmeared = fault(file.names.interval,
                             value_of(row.interval, "s") +
                                 "; --time-smearing needs an interval above 0 and at most a day");
  unsmeared.text += "; give --smearing-interval with the true seconds, or with `spacing`";
  unsmeared.has_model = true;
  return unsmeared;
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
