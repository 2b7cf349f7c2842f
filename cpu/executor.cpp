#include "cpu/executor.hpp"

#include "core/methods/executor.hpp"
#include "cpu/methods.hpp"

namespace skymodel::cpu {
namespace {

class CpuExecutor : public Engine {
 public:
  CpuExecutor(std::shared_ptr<const Sources> sources, std::shared_ptr<const Plan> plan,
              double accuracy, const Cores& cores, bool keep_tables)
      : sources_(std::move(sources)), plan_(std::move(plan)), accuracy_(accuracy), cores_(cores) {
    visit_parts(*plan_, [&](const Part& part) { in_float_ &= part.in_float; });
    if (keep_tables) kept_ = executor_of(*plan_);
  }

  void apply(const VisibilityBlock& block, Operation operation, Progress& progress) const override {
    const Work work(block, operation, progress);
    if (kept_) return kept_->run(work, channels_of(block));
    for (const Segment& segment : *plan_) executor_of({&segment, 1}).run(work, segment.channels);
  }

  std::string device() const override { return "cpu"; }

 private:
  PlanExecutor<Work> executor_of(std::span<const Segment> segments) const {
    return {segments, std::bind_front(&CpuExecutor::step, this),
            std::bind_front(&CpuExecutor::add_parts, this)};
  }

  /// Its tables are filled when some rows first reach it.
  Step<Work> step(Method method, const Part& part) const {
    return [this, method, &part, lazy = std::make_shared<Lazy<RowSum>>()](Work& work) {
      const RowSum* const sum = lazy->get([&] { return make(method, part, work.progress); });
      if (sum != nullptr) sum->take(work);
      return work.progress.advance(0) && !work.rows.empty();
    };
  }

  void add_parts(const Work& work, IndexRange channels, std::span<const Step<Work>> parts) const {
    if (!work.progress.advance(0)) return;
    Work narrowed = work;
    narrowed.block = with_channels(work.block, channels);
    const auto add_up = [&](Work each) {
      for (const Step<Work>& part : parts) {
        Work own = each;
        part(own);
        if (each.operation == Operation::predict) each.operation = Operation::add;
      }
    };
    // Parts in float are rounded already. But each would round the user's data again.
    if (parts.size() == 1 || (in_float_ && work.operation == Operation::predict))
      return add_up(std::move(narrowed));
    sum_in_double(narrowed, cores_.threads, [&](const VisibilityBlock& sums) {
      add_up({sums, Operation::predict, work.progress});
    });
  }

  std::unique_ptr<RowSum> make(Method method, const Part& part, Progress& progress) const {
    if (method == Method::grid) return make_grid(*sources_, part, cores_, progress);
    if (method == Method::factored) return make_factored(*sources_, part, cores_);
    if (method == Method::delay) return make_delay(*sources_, part, cores_);
    const bool all = part.sources == sources_->sources.size();
    return make_direct(
        all ? sources_ : std::make_shared<Sources>(sources_->subset(part.expansion.members)),
        accuracy_, cores_);
  }

  std::shared_ptr<const Sources> sources_;
  std::shared_ptr<const Plan> plan_;
  double accuracy_;
  Cores cores_;
  bool in_float_ = true;  ///< Every part is.
  std::optional<PlanExecutor<Work>> kept_;
};

}  // namespace

std::unique_ptr<Engine> make_executor(std::shared_ptr<const Sources> sources,
                                      std::shared_ptr<const Plan> plan, double accuracy,
                                      const Cores& cores, bool keep_tables) {
  return std::make_unique<CpuExecutor>(std::move(sources), std::move(plan), accuracy, cores,
                                       keep_tables);
}

}  // namespace skymodel::cpu
