#include "cpu/executor.hpp"

#include "core/methods/executor.hpp"
#include "cpu/methods.hpp"

namespace skymodel::cpu {
namespace {

class CpuMethods : public DeviceMethods<Work> {
 public:
  CpuMethods(std::shared_ptr<const Sources> sources, double accuracy, const Cores& cores)
      : sources_(std::move(sources)), accuracy_(accuracy), cores_(cores) {}

  /// Its tables are filled when some rows first reach it.
  Step<Work> step(Method method, const Part& part) override {
    return [this, method, &part, lazy = std::make_shared<Lazy<RowSum>>()](Work& work) {
      const RowSum* const sum = lazy->get([&] { return make(method, part, work.progress); });
      if (sum != nullptr) sum->take(work);
      return work.progress.advance(0) && !work.rows.empty();
    };
  }

  void add_parts(const Work& work, IndexRange channels,
                 std::span<const Step<Work>> parts) const override {
    if (!work.progress.advance(0)) return;
    Work narrowed = work;
    narrowed.block = with_channels(work.block, channels);
    if (parts.size() == 1) {
      parts.front()(narrowed);
      return;
    }
    sum_in_double(narrowed, cores_.threads, [&](const VisibilityBlock& sums) {
      for (const Step<Work>& part : parts) {
        Work own(sums, &part == parts.data() ? Operation::predict : Operation::add, work.progress);
        part(own);
      }
    });
  }

 private:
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
  double accuracy_;
  Cores cores_;
};

class CpuExecutor : public Engine {
 public:
  CpuExecutor(std::shared_ptr<const Plan> plan, CpuMethods methods, bool keep_tables)
      : plan_(std::move(plan)), methods_(std::move(methods)) {
    if (keep_tables) kept_.emplace(*plan_, methods_);
  }

  void apply(const VisibilityBlock& block, Operation operation, Progress& progress) const override {
    const Work work(block, operation, progress);
    if (kept_) return kept_->run(work, channels_of(block));
    CpuMethods methods = methods_;
    for (const Segment& segment : *plan_) {
      PlanExecutor<Work>({&segment, 1}, methods).run(work, segment.channels);
    }
  }

  std::string device() const override { return "cpu"; }

 private:
  std::shared_ptr<const Plan> plan_;
  CpuMethods methods_;
  std::optional<PlanExecutor<Work>> kept_;
};

}  // namespace

std::unique_ptr<Engine> make_executor(std::shared_ptr<const Sources> sources,
                                      std::shared_ptr<const Plan> plan, double accuracy,
                                      const Cores& cores, bool keep_tables) {
  return std::make_unique<CpuExecutor>(
      std::move(plan), CpuMethods(std::move(sources), accuracy, cores), keep_tables);
}

}  // namespace skymodel::cpu
