#include "engine/facets/row_chunks.hpp"

#include <algorithm>

namespace skymodel {

RowChunks::RowChunks(const VisibilityBlock& block, const ChunkSizes& sizes)
    : block_(block), sizes_(sizes) {
  std::int32_t highest = 0;
  std::vector<std::pair<double, double>> keys(shape_of(block)[0]);
  for (std::size_t row = 0; row < shape_of(block)[0]; ++row) {
    const Baseline baseline = baseline_of(block, row);
    if (!baseline.usable()) continue;
    order_.push_back(row);
    // Rows of like length use the same tables, which then stay in the cache.
    keys[row] = {time_of(row), baseline.u * baseline.u + baseline.v * baseline.v};
    highest = std::max({highest, baseline.antenna1, baseline.antenna2});
  }
  places_.resize(static_cast<std::size_t>(highest) + 1, SIZE_MAX);
  std::ranges::stable_sort(order_, {}, [&](std::size_t row) { return keys[row]; });
}

bool RowChunks::next(RowChunk& chunk) {
  const auto cut_to = [&](std::size_t rows, std::size_t antennas) {
    chunk.rows.resize(rows);
    chunk.baselines.resize(rows);
    chunk.times.resize(rows);
    chunk.places.resize(rows);
    chunk.antennas.resize(antennas);
  };
  cut_to(0, 0);
  while (done_ < order_.size()) {
    const std::size_t rows = chunk.rows.size();
    const std::size_t antennas = chunk.antennas.size();
    add_time(chunk);
    if (bytes_of(chunk) < std::min(sizes_.preferred, sizes_.most)) continue;
    if (rows > 0) {
      done_ -= chunk.rows.size() - rows;
      cut_to(rows, antennas);
    }
    break;
  }
  return !chunk.rows.empty();
}

void RowChunks::add_time(RowChunk& chunk) {
  const double time = time_of(order_[done_]);
  const std::size_t first = chunk.antennas.size();
  const auto place_of = [&](std::int32_t antenna) {
    std::size_t& place = places_[antenna];
    if (place == SIZE_MAX) {
      place = chunk.antennas.size();
      chunk.antennas.push_back({time, antenna});
    }
    return place;
  };
  do {
    const std::size_t row = chunk.rows.emplace_back(order_[done_++]);
    const Baseline& baseline = chunk.baselines.emplace_back(baseline_of(block_, row));
    chunk.times.push_back(time);
    chunk.places.push_back({place_of(baseline.antenna1), place_of(baseline.antenna2)});
  } while (done_ < order_.size() && time_of(order_[done_]) == time &&
           bytes_of(chunk) < sizes_.most);
  for (const cpu::AntennaTime& each : std::span(chunk.antennas).subspan(first))
    places_[each.antenna] = SIZE_MAX;
}

}  // namespace skymodel
