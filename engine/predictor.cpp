#include "skymodel/predictor.hpp"

#include "core/fail.hpp"
#include "core/image.hpp"
#include "core/validate.hpp"
#include "engine/planner.hpp"

namespace skymodel {
namespace {

bool wholly_flagged(const VisibilityBlock& block, std::size_t row) {
  if (!block.flags) return false;
  for (std::size_t channel = 0; channel < block.flags->shape[1]; ++channel) {
    for (std::size_t product = 0; product < block.flags->shape[2]; ++product) {
      if ((*block.flags)(row, channel, product) == 0) return false;
    }
  }
  return true;
}

void validate_baselines(const VisibilityBlock& block, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) {
    const Baseline baseline = baseline_of(block, row);
    if (!baseline.usable() && !wholly_flagged(block, row)) validate_row(baseline, row);
  }
}

}  // namespace

struct Predictor::Plan {
  void apply(VisibilityBlock block, Operation operation) const {
    validate_shapes(block, channels, correlations);
    const auto shape = shape_of(block);
    if (time_smearing && (!block.intervals || block.intervals->shape[0] != shape[0])) {
      fail(ErrorKind::usage, "time smearing needs the intervals of all {} rows, and has {}",
           shape[0], block.intervals ? block.intervals->shape[0] : 0);
    }
    if (!time_smearing) block.intervals.reset();
    if (shape[0] == 0 || shape[1] == 0) return;
    if (!block.cuda_stream) {
      validate_baselines(block, shape[0]);
    } else if (choice.engine->device() == "cpu") {
      fail(ErrorKind::usage,
           "the block has a CUDA stream, but the plan is for the CPU; plan with the device "
           "\"cuda\"");
    }
    Progress progress(on_progress,
                      static_cast<double>(shape[0] * shape[1]) * static_cast<double>(components));
    choice.engine->apply(block, operation, progress);
    progress.rethrow_if_cancelled();
  }

  Choice choice;
  std::size_t components;
  std::size_t channels;
  std::size_t correlations;
  bool time_smearing;
  Progress::Callback on_progress;
};

Predictor::Predictor(const SkyModel& model, const Observation& observation,
                     const Options& options) {
  validate(options);
  validate(observation);
  validate(smearing_of(options), observation);
  validate(model, observation);
  plan_ =
      std::make_unique<Plan>(Plan{choose_engine(model, observation, options), count_points(model),
                                  observation.frequencies.size(), observation.correlations.size(),
                                  options.time_smearing, options.progress});
}

Predictor::Predictor(Predictor&& other) noexcept = default;
Predictor& Predictor::operator=(Predictor&& other) noexcept = default;
Predictor::~Predictor() = default;

void Predictor::predict(const VisibilityBlock& block) const {
  plan_->apply(block, Operation::predict);
}

void Predictor::subtract(const VisibilityBlock& block) const {
  plan_->apply(block, Operation::subtract);
}

void Predictor::add(const VisibilityBlock& block) const {
  plan_->apply(block, Operation::add);
}

std::string Predictor::device() const {
  return plan_->choice.engine->device();
}

Method Predictor::method() const {
  return plan_->choice.method;
}

Explanation Predictor::explain() const {
  return plan_->choice.explanation;
}

std::vector<std::string> Predictor::warnings() const {
  return plan_->choice.warnings;
}

}  // namespace skymodel
