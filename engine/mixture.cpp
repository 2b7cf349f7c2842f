#include "engine/mixture.hpp"

#include <algorithm>
#include <deque>

#include "cpu/delay.hpp"
#include "cpu/direct.hpp"
#include "cpu/factored.hpp"
#include "cpu/grid.hpp"
#include "engine/costs.hpp"
#include "engine/grid_choice.hpp"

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
    return {
        .uvw = View<const double, 2>(&baselines_[0].u, {rows_.size(), 3},
                                     {sizeof(Baseline), sizeof(double)}),
        .data = View<std::complex<double>, 3>(sums_.data(), {rows_.size(), shape_[1], shape_[2]}),
        .first_channel = block_.first_channel,
        .intervals =
            View<const double, 1>(&baselines_[0].interval, {rows_.size()}, {sizeof(Baseline)})};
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
        for (std::size_t product = 0; product < shape_[2]; ++product) {
          store(data(rows_[index], channel, product), *sum++, operation);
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

/// Lets `predict` fill in the usable rows that are `wanted`, some at a time, and stores them.
template <typename Wanted, typename Predict>
void through_scratch(const VisibilityBlock& block, Operation operation, int threads,
                     Progress& progress, Wanted wanted, Predict predict) {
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

VisibilityBlock channels_of(VisibilityBlock block, const Segment& segment) {
  std::visit(
      [&](auto& data) {
        data.data = &data(0, segment.first - block.first_channel, 0);
        data.shape[1] = segment.count;
      },
      block.data);
  block.first_channel = segment.first;
  block.flags.reset();
  return block;
}

}  // namespace

/// A part's engines, each for the rows that the one before it declines. Each is made on first use.
class Mixture::PartRunner {
 public:
  PartRunner(const Mixture& owner, const Part& part) : owner_(owner), part_(part) {}

  void apply(const VisibilityBlock& block, Operation operation, Progress& progress) {
    if (!part_.grid) return apply_without_grid(block, operation, progress);
    std::call_once(made_grid_, [&] {
      grid_ = cpu::make_grid(*owner_.sources_, part_.expansion, part_.grid->design,
                             part_.grid->in_float, owner_.cores_);
    });
    grid_->apply(block, operation, progress);
    through_scratch(
        block, operation, owner_.cores_.threads, progress,
        [&](const Baseline& row) { return !grid_->accepts(row); },
        [&](const VisibilityBlock& rows) {
          apply_without_grid(rows, Operation::predict, progress);
        });
  }

 private:
  void apply_without_grid(const VisibilityBlock& block, Operation operation, Progress& progress) {
    if (part_.method == Method::direct) return direct().apply(block, operation, progress);
    std::call_once(made_layered_, [&] {
      const Sources& sources = *owner_.sources_;
      layered_ = part_.delay
                     ? cpu::make_delay(sources, part_.expansion, *part_.delay, part_.in_float,
                                       owner_.cores_)
                     : cpu::make_factored(sources, part_.expansion, part_.in_float, owner_.cores_);
    });
    layered_->apply(block, operation, progress);
    through_scratch(
        block, operation, owner_.cores_.threads, progress,
        [&](const Baseline& row) { return !layered_->accepts(row); },
        [&](const VisibilityBlock& rows) { direct().apply(rows, Operation::predict, progress); });
  }

  const Engine& direct() {
    std::call_once(made_direct_, [&] {
      std::shared_ptr<const Sources> sources = owner_.sources_;
      if (part_.sources < sources->sources.size()) {
        sources = std::make_shared<Sources>(sources->subset(part_.expansion.members));
      }
      direct_ = std::make_unique<cpu::Direct>(sources, owner_.options_.accuracy, owner_.cores_);
    });
    return *direct_;
  }

  const Mixture& owner_;
  const Part& part_;
  std::once_flag made_grid_;
  std::once_flag made_layered_;
  std::once_flag made_direct_;
  std::unique_ptr<Engine> grid_;
  std::unique_ptr<Engine> layered_;
  std::unique_ptr<Engine> direct_;
};

struct Mixture::Plan {
  Layout layout;
  std::size_t bytes = 0;
  /// By segment. Empty if the engines would take too much memory to keep between blocks.
  mutable std::deque<std::deque<PartRunner>> runners;
};

Mixture::Mixture(std::shared_ptr<const Sources> sources, Options options, const cpu::Cores& cores)
    : sources_(std::move(sources)), options_(std::move(options)), cores_(cores) {
  whole_ = make_plan(lay_out(*sources_, 0, sources_->channels.size(), options_));
}

Mixture::~Mixture() = default;

const Layout& Mixture::layout() const {
  return whole_->layout;
}

std::shared_ptr<const Mixture::Plan> Mixture::make_plan(Layout layout) const {
  const auto plan = std::make_shared<Plan>(Plan{std::move(layout), 0, {}});
  for (const Segment& segment : plan->layout) {
    for (const Part& part : segment.parts) {
      plan->bytes += part.sources * (80 + 8 * part.expansion.nodes.size() * sources_->planes.count);
      if (part.grid) plan->bytes += part.grid->bytes;
    }
  }
  if (plan->layout.size() == 1 || plan->bytes <= options_.memory || has_grid(plan->layout)) {
    for (const Segment& segment : plan->layout) {
      auto& runners = plan->runners.emplace_back();
      for (const Part& part : segment.parts) runners.emplace_back(*this, part);
    }
  }
  return plan;
}

std::shared_ptr<const Mixture::Plan> Mixture::plan_for_channels(std::size_t first,
                                                                std::size_t count) const {
  if (count == sources_->channels.size()) return whole_;
  const std::scoped_lock lock(mutex_);
  const std::pair key(first, count);
  if (const auto known = plans_.find(key); known != plans_.end()) return known->second;
  Options options = options_;
  // Its share, so that the plans for all the channels fit together.
  options.memory = options_.memory / sources_->channels.size() * count;
  const auto plan = make_plan(lay_out(*sources_, first, count, options));
  std::size_t kept = plan->bytes;
  for (const auto& [channels, each] : plans_) kept += each->bytes;
  if (kept > 2 * options_.memory) plans_.clear();
  return plans_[key] = plan;
}

std::shared_ptr<const Mixture::Plan> Mixture::plan_for(const VisibilityBlock& block) const {
  const auto [rows, channels, products] = shape_of(block);
  auto usual = plan_for_channels(block.first_channel, channels);
  const double seconds = static_cast<double>(rows) * seconds_per_row(usual->layout);
  const bool worth_a_look =
      options_.method == Method::automatic && seconds > 0.02 + 20 * expanding_seconds(*sources_);
  if (!options_.typical_uvw.empty() || !(worth_a_look || options_.method == Method::grid))
    return usual;

  UvwSample sample(rows);
  for (std::size_t row = 0; row < rows; ++row) sample.offer(baseline_of(block, row));
  Options options = options_;
  options.expected_rows = rows;
  options.typical_uvw = sample.take();
  Layout own = lay_out(*sources_, block.first_channel, channels, options);
  return has_grid(own) ? make_plan(std::move(own)) : usual;
}

void Mixture::apply(const VisibilityBlock& block, Operation operation, Progress& progress) const {
  const std::shared_ptr<const Plan> plan = plan_for(block);
  for (std::size_t index = 0; index < plan->layout.size() && progress.advance(0); ++index) {
    const Segment& segment = plan->layout[index];
    std::deque<PartRunner> passing;
    if (plan->runners.empty()) {
      for (const Part& part : segment.parts) passing.emplace_back(*this, part);
    }
    std::deque<PartRunner>& parts = passing.empty() ? plan->runners[index] : passing;
    const VisibilityBlock channels = channels_of(block, segment);
    if (parts.size() == 1) {
      parts.front().apply(channels, operation, progress);
      continue;
    }
    through_scratch(
        channels, operation, cores_.threads, progress, [](const Baseline&) { return true; },
        [&](const VisibilityBlock& rows) {
          for (PartRunner& part : parts) {
            part.apply(rows, &part == &parts.front() ? Operation::predict : Operation::add,
                       progress);
          }
        });
  }
}

}  // namespace skymodel
