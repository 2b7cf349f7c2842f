#include "engine/mixture.hpp"

#include <algorithm>
#include <deque>

#include "cpu/delay/delay.hpp"
#include "cpu/direct/direct.hpp"
#include "cpu/factored/factored.hpp"
#include "cpu/grid/grid.hpp"
#include "engine/costs.hpp"
#include "engine/grid_choice.hpp"
#include "engine/lazy.hpp"
#include "engine/scratch.hpp"

namespace skymodel {

/// A part's engines, each for the rows that the one before it declines. Each is made on first use.
class Mixture::PartRunner {
 public:
  PartRunner(const Mixture& owner, const Part& part) : owner_(owner), part_(part) {}

  void apply(const VisibilityBlock& block, Operation operation, Progress& progress) {
    if (!part_.grid) return apply_without_grid(block, operation, progress);
    const Sources& sources = *owner_.sources_;
    const Engine* const grid = grid_.get([&] {
      const Expansion bare = part_.expansion.untapered(sources);
      uvw_grid_ = cpu::Grid::make(part_.grid->design, bare.rank() * sources.planes.count,
                                  part_.grid->room, part_.grid->in_float, owner_.cores_);
      const auto sky = cpu::point_rows(sources, bare, part_.grid->design, owner_.cores_);
      if (!uvw_grid_->transform_sky(*sky, 0, progress)) return std::unique_ptr<Engine>();
      return uvw_grid_->degridder(sources, bare.layering(sources),
                                  sources.sources[bare.members.front()].ellipse);
    });
    if (grid == nullptr) return;
    grid->apply(block, operation, progress);
    through_scratch(
        block, operation, owner_.cores_.threads, progress,
        [&](const Baseline& row) { return !grid->accepts(row); },
        [&](const VisibilityBlock& rows) {
          apply_without_grid(rows, Operation::predict, progress);
        });
  }

 private:
  void apply_without_grid(const VisibilityBlock& block, Operation operation, Progress& progress) {
    if (part_.method == Method::direct) return direct().apply(block, operation, progress);
    const Engine* const layered = layered_.get([&] {
      const Sources& sources = *owner_.sources_;
      return part_.delay
                 ? cpu::make_delay(sources, part_.expansion, *part_.delay, part_.in_float,
                                   owner_.cores_)
                 : cpu::make_factored(sources, part_.expansion, part_.in_float, owner_.cores_);
    });
    layered->apply(block, operation, progress);
    through_scratch(
        block, operation, owner_.cores_.threads, progress,
        [&](const Baseline& row) { return !layered->accepts(row); },
        [&](const VisibilityBlock& rows) { direct().apply(rows, Operation::predict, progress); });
  }

  const Engine& direct() {
    return *direct_.get([&] {
      std::shared_ptr<const Sources> sources = owner_.sources_;
      if (part_.sources < sources->sources.size()) {
        sources = std::make_shared<Sources>(sources->subset(part_.expansion.members));
      }
      return std::make_unique<cpu::Direct>(sources, owner_.options_.accuracy, owner_.cores_);
    });
  }

  const Mixture& owner_;
  const Part& part_;
  std::unique_ptr<cpu::Grid> uvw_grid_;
  Lazy<Engine> grid_;
  Lazy<Engine> layered_;
  Lazy<Engine> direct_;
};

struct Mixture::Plan {
  Layout layout;
  std::size_t bytes = 0;
  /// By segment. Empty if the engines would take too much memory to keep between blocks.
  mutable std::deque<std::deque<PartRunner>> runners;
};

Mixture::Mixture(std::shared_ptr<const Sources> sources, Options options, const cpu::Cores& cores)
    : sources_(std::move(sources)), options_(std::move(options)), cores_(cores) {
  cores_.scratch_bytes = options_.memory / 2;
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
  const auto [rows, channels, correlations] = shape_of(block);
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
    const VisibilityBlock channels = channels_of(block, segment.first, segment.count);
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
