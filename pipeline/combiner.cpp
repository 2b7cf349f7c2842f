#include "pipeline/combiner.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/arithmetic.hpp"
#include "core/base/each_isa.hpp"
#include "core/base/fail.hpp"
#include "core/sky/polarisation.hpp"
#include "core/telescope/jones.hpp"
#include "engine/short_work.hpp"

namespace skymodel::io {
namespace {

template <typename Real>
[[gnu::always_inline]] inline bool merge_parts(Real* data, const Real* model, std::size_t count,
                                               Operation operation) {
  const bool replace = operation == Operation::predict;
  const Real sign = operation == Operation::subtract ? -1 : 1;
  int overflows = 0;
  for (std::size_t index = 0; index < count; ++index) {
    overflows |= std::isfinite(model[index]) ? 0 : 1;
    data[index] = replace ? model[index] : data[index] + sign * model[index];
  }
  return overflows == 0;
}

}  // namespace

/// False if the model is not finite.
SKYMODEL_FOR_EACH_ISA static bool merge(float* data, const float* model, std::size_t count,
                                        Operation operation) {
  return merge_parts(data, model, count, operation);
}

SKYMODEL_FOR_EACH_ISA static bool merge(double* data, const double* model, std::size_t count,
                                        Operation operation) {
  return merge_parts(data, model, count, operation);
}

namespace {

/// What one thread finds in some rows.
struct Combined {
  Statistics statistics;
  bool finite = true;
};

template <typename Real>
class BlockCombiner {
 public:
  using Sample = std::complex<Real>;

  BlockCombiner(Block& block, const BlockChannels& channels, std::span<const Correlation> labels,
                Operation operation, bool reweights)
      : block_(block),
        data_(std::get<std::vector<Sample>>(block.data).data()),
        channels_(channels),
        correlations_(labels.size()),
        operation_(operation),
        reweights_(reweights),
        counted_(most_measured / correlations_ * correlations_) {
    std::ranges::transform(labels, counted_.begin(), carries_intensity);
    for (std::size_t done = correlations_; done < counted_.size(); done *= 2) {
      std::copy_n(counted_.data(), std::min(done, counted_.size() - done), &counted_[done]);
    }
  }

  Combined in_rows(std::span<const std::size_t> rows, const Sample* model) const {
    Combined found;
    while (!rows.empty()) {
      const std::size_t row = rows.front();
      const std::size_t together = joined(rows);
      for (const IndexRange& run : channels_.runs) {
        const IndexRange samples = {(row * block_.extent.channels + run.first) * correlations_,
                                    together * run.count * correlations_};
        in_samples(samples, model, block_.autocorrelation[row] == 0, found);
        model += samples.count;
      }
      rows = rows.subspan(together);
    }
    return found;
  }

 private:
  /// How many of the first rows can be taken as one, which matters if they have few channels.
  std::size_t joined(std::span<const std::size_t> rows) const {
    if (channels_.runs.front().count < block_.extent.channels) return 1;
    const auto last = std::ranges::adjacent_find(rows, [&](std::size_t row, std::size_t next) {
      return next != row + 1 || block_.autocorrelation[next] != block_.autocorrelation[row];
    });
    return std::min<std::size_t>(last - rows.begin() + 1, rows.size());
  }

  /// A few at a time, so that they are still in the first-level cache when they are merged.
  void in_samples(IndexRange samples, const Sample* model, bool measured, Combined& found) const {
    for (std::size_t first = samples.first; first < samples.end(); first += counted_.size()) {
      const std::size_t count = std::min(counted_.size(), samples.end() - first);
      if (measured) {
        found.statistics +=
            measure(data_ + first, model,
                    {&block_.flags[first], &block_.weights[first], counted_.data(), count});
      }
      if (operation_ == Operation::divide) {
        for (std::size_t index = 0; index < count; index += correlations_)
          divide_channel(first + index, model + index, found);
      } else {
        found.finite &= merge(reinterpret_cast<Real*>(data_ + first),
                              reinterpret_cast<const Real*>(model), 2 * count, operation_);
      }
      model += count;
    }
  }

  /// A correlation that should be zero, such as a cross-hand, may hold the others' rounding.
  void divide_channel(std::size_t first, const Sample* model, Combined& found) const {
    Real largest = 0;
    for (const Sample it : std::span(model, correlations_))
      largest = std::max(largest, std::abs(it.real()) + std::abs(it.imag()));
    for (std::size_t index = 0; index < correlations_; ++index) {
      const Sample it = model[index];
      const bool rounding = std::abs(it.real()) + std::abs(it.imag()) < Real(1e-6) * largest;
      divide_sample(first + index, rounding ? 0 : it, found);
    }
  }

  /// A model counts as zero if it is so small that the ratio would overflow.
  void divide_sample(std::size_t index, std::complex<double> model, Combined& found) const {
    const double power = model.real() * model.real() + model.imag() * model.imag();
    found.finite &= std::isfinite(power);
    const Sample ratio(times(data_[index], std::conj(model)) / power);
    const auto is_finite = [](Sample it) {
      return std::isfinite(it.real()) && std::isfinite(it.imag());
    };
    const bool zero = power == 0 || (!is_finite(ratio) && is_finite(data_[index]));
    data_[index] = zero ? 0 : ratio;
    found.statistics.zero_models += zero && block_.flags[index] == 0 ? 1 : 0;
    if (!reweights_) return;
    constexpr double largest = std::numeric_limits<float>::max();
    float& weight = block_.weights[index];
    weight = zero ? 0 : static_cast<float>(std::clamp(weight * power, -largest, largest));
    if (zero) block_.flags[index] = 1;
  }

  Block& block_;
  Sample* data_;
  const BlockChannels& channels_;
  std::size_t correlations_;
  Operation operation_;
  bool reweights_;
  std::vector<std::uint8_t> counted_;  ///< For whole channels.
};

}  // namespace

void Combiner::combine(Block& block, const BlockChannels& channels,
                       std::span<const std::size_t> rows, BlockObserver::Model model) {
  const std::vector<Correlation>& labels = file_.setups[block.extent.setup].labels;
  const std::size_t width = channels.count * labels.size();
  constexpr std::size_t samples_in_a_task = 1 << 15;
  const std::size_t task_rows = divide_up(samples_in_a_task, width);
  // Kept by task and added in order, so that the figures don't depend on the number of threads.
  std::vector<Combined> tasks(divide_up(rows.size(), task_rows));

  const auto run_tasks = [&]<typename Real>(const std::complex<Real>* predicted) {
    const BlockCombiner<Real> combiner(block, channels, labels, operation_, file_.column.empty());
    constexpr double seconds_a_sample = 1e-9;
    const ShortWork short_work(rows.size() * width, seconds_a_sample);
#pragma omp parallel for schedule(dynamic) num_threads(threads_)
    for (std::size_t task = 0; task < tasks.size(); ++task) {
      const std::size_t first = task * task_rows;
      tasks[task] = combiner.in_rows(rows.subspan(first, std::min(task_rows, rows.size() - first)),
                                     predicted + first * width);
    }
  };
  std::visit(run_tasks, model);

  if (!std::ranges::all_of(tasks, &Combined::finite)) {
    fail(ErrorKind::input, "the model overflows at some of {}'s channels; check its spectra",
         file_.path.string());
  }
  for (const Combined& task : tasks) statistics_ += task.statistics;
}

}  // namespace skymodel::io
