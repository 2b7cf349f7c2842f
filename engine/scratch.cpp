#include "engine/scratch.hpp"

#include <algorithm>
#include <vector>

namespace skymodel {
namespace {

/// Some rows of a block, with sums in double that are rounded only as they go back into it.
class Scratch {
 public:
  explicit Scratch(const VisibilityBlock& block) : block_(block), shape_(shape_of(block)) {}

  bool empty() const { return rows_.empty(); }

  /// Enough rows to keep many threads busy.
  bool full() const {
    constexpr std::size_t samples = 1 << 20;
    return rows_.size() >= std::max<std::size_t>(samples / (shape_[1] * shape_[2]), 64);
  }

  void take(std::size_t row, const Baseline& baseline) {
    rows_.push_back(row);
    baselines_.push_back(baseline);
  }

  /// The rows taken so far.
  VisibilityBlock block() {
    sums_.resize(rows_.size() * shape_[1] * shape_[2]);
    return with_baselines(
        {.data = View<std::complex<double>, 3>(sums_.data(), {rows_.size(), shape_[1], shape_[2]}),
         .first_channel = block_.first_channel},
        baselines_);
  }

  void give_back(Operation operation, int threads) {
    std::visit([&](const auto& data) { store_rows(data, operation, threads); }, block_.data);
    rows_.clear();
    baselines_.clear();
  }

 private:
  template <typename Sample>
  void store_rows(const View<Sample, 3>& data, Operation operation, int threads) const {
#pragma omp parallel for num_threads(threads)
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      const std::complex<double>* sum = &sums_[index * shape_[1] * shape_[2]];
      for (std::size_t channel = 0; channel < shape_[1]; ++channel) {
        for (std::size_t correlation = 0; correlation < shape_[2]; ++correlation) {
          store(data(rows_[index], channel, correlation), *sum++, operation);
        }
      }
    }
  }

  const VisibilityBlock& block_;
  std::array<std::size_t, 3> shape_;
  std::vector<std::size_t> rows_;
  std::vector<Baseline> baselines_;
  std::vector<std::complex<double>> sums_;
};

}  // namespace

void through_scratch(const VisibilityBlock& block, Operation operation, int threads,
                     Progress& progress, const std::function<bool(const Baseline&)>& wanted,
                     const std::function<void(const VisibilityBlock&)>& predict) {
  Scratch scratch(block);
  const std::size_t rows = shape_of(block)[0];
  for (std::size_t row = 0; row < rows; ++row) {
    const Baseline baseline = baseline_of(block, row);
    if (baseline.usable() && wanted(baseline)) scratch.take(row, baseline);
    if (scratch.empty() || (!scratch.full() && row + 1 < rows)) continue;
    predict(scratch.block());
    if (!progress.advance(0)) return;
    scratch.give_back(operation, threads);
  }
}

VisibilityBlock channels_of(VisibilityBlock block, std::size_t first, std::size_t count) {
  std::visit(
      [&](auto& data) {
        data.data = &data(0, first - block.first_channel, 0);
        data.shape[1] = count;
      },
      block.data);
  block.first_channel = first;
  block.flags.reset();
  block.weights.reset();
  return block;
}

VisibilityBlock with_baselines(VisibilityBlock block, std::span<const Baseline> rows) {
  block.uvw =
      View<const double, 2>(&rows[0].u, {rows.size(), 3}, {sizeof(Baseline), sizeof(double)});
  block.uvw_to_metres = 1;
  block.intervals = View<const double, 1>(&rows[0].interval, {rows.size()}, {sizeof(Baseline)});
  block.antenna1 =
      View<const std::int32_t, 1>(&rows[0].antenna1, {rows.size()}, {sizeof(Baseline)});
  block.antenna2 =
      View<const std::int32_t, 1>(&rows[0].antenna2, {rows.size()}, {sizeof(Baseline)});
  return block;
}

void zero_usable_rows(const VisibilityBlock& block, int threads) {
  std::visit(
      [&](const auto& data) {
#pragma omp parallel for num_threads(threads)
        for (std::size_t row = 0; row < data.shape[0]; ++row) {
          if (!baseline_of(block, row).usable()) continue;
          for (std::size_t channel = 0; channel < data.shape[1]; ++channel) {
            for (std::size_t correlation = 0; correlation < data.shape[2]; ++correlation) {
              data(row, channel, correlation) = 0;
            }
          }
        }
      },
      block.data);
}

}  // namespace skymodel
