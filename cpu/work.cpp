#include "cpu/work.hpp"

#include <algorithm>
#include <numeric>

namespace skymodel::cpu {

Work::Work(const VisibilityBlock& of, Operation what, Progress& reported_to)
    : block(of), operation(what), progress(reported_to), rows(shape_of(of)[0]) {
  std::iota(rows.begin(), rows.end(), 0);
}

void store_rows(const std::complex<double>* values, std::span<const std::size_t> rows,
                const VisibilityBlock& block, Operation operation, int threads) {
  std::visit(
      [&](const auto& data) {
#pragma omp parallel for num_threads(threads)
        for (std::size_t index = 0; index < rows.size(); ++index) {
          const std::complex<double>* value = values + index * data.shape[1] * data.shape[2];
          for (std::size_t channel = 0; channel < data.shape[1]; ++channel) {
            for (std::size_t correlation = 0; correlation < data.shape[2]; ++correlation) {
              store(data(rows[index], channel, correlation), *value++, operation);
            }
          }
        }
      },
      block.data);
}

void sum_in_double(const Work& work, int threads,
                   const std::function<void(const VisibilityBlock&)>& predict) {
  const auto shape = shape_of(work.block);
  // Enough rows to keep many threads busy.
  const std::size_t most_rows = std::max<std::size_t>((1 << 20) / (shape[1] * shape[2]), 64);
  std::vector<std::size_t> rows;
  std::vector<Baseline> baselines;
  std::vector<std::complex<double>> buffer;
  for (auto next = work.rows.begin(); next != work.rows.end(); rows.clear(), baselines.clear()) {
    for (; next != work.rows.end() && rows.size() < most_rows; ++next) {
      const Baseline baseline = baseline_of(work.block, *next);
      if (!baseline.usable()) continue;
      rows.push_back(*next);
      baselines.push_back(baseline);
    }
    if (rows.empty()) return;
    buffer.resize(rows.size() * shape[1] * shape[2]);
    const View<std::complex<double>, 3> sums(buffer.data(), {rows.size(), shape[1], shape[2]});
    predict(with_baselines({.data = sums, .first_channel = work.block.first_channel}, baselines));
    if (!work.progress.advance(0)) return;
    store_rows(buffer.data(), rows, work.block, work.operation, threads);
  }
}

}  // namespace skymodel::cpu
