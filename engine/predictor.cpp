#include "skymodel/predictor.hpp"

#include <algorithm>
#include <mutex>

#include "core/base/fail.hpp"
#include "core/sky/image.hpp"
#include "core/sky/validate.hpp"
#include "engine/plan_model.hpp"

namespace skymodel {
namespace {

bool wholly_flagged(const VisibilityBlock& block, std::size_t row) {
  if (!block.flags) return false;
  for (std::size_t channel = 0; channel < block.flags->shape[1]; ++channel) {
    for (std::size_t correlation = 0; correlation < block.flags->shape[2]; ++correlation) {
      if ((*block.flags)(row, channel, correlation) == 0) return false;
    }
  }
  return true;
}

void validate_baselines(const VisibilityBlock& block, std::size_t antennas) {
  for (std::size_t row = 0; row < shape_of(block)[0]; ++row) {
    const Baseline baseline = baseline_of(block, row);
    if (!baseline.usable() && !wholly_flagged(block, row)) validate_row(baseline, row);
    if (block.times && baseline.usable() && !std::isfinite((*block.times)(row)))
      fail(ErrorKind::input, "row {} has the time {}, not finite", row, (*block.times)(row));
    for (const std::int32_t antenna : {baseline.antenna1, baseline.antenna2}) {
      if (antennas == 0 || !baseline.usable() || static_cast<std::size_t>(antenna) < antennas)
        continue;
      fail(ErrorKind::input, "row {} has antenna {}, but the observation's are from 0 to {}", row,
           antenna, antennas - 1);
    }
  }
}

}  // namespace

struct Predictor::Plan {
  PlannedModel model;
  std::size_t components;
};

/// What outlasts a model. Each call holds the plan that it began with.
class Predictor::Planning {
 public:
  Planning(Observation observation, Options options)
      : observation_(std::move(observation)), options_(std::move(options)) {
    if (observation_.sign == PhaseSign::plus) return;
    for (auto& uvw : options_.typical_uvw) uvw = {-uvw[0], -uvw[1], -uvw[2]};
  }

  void plan_for(const SkyModel& model) {
    validate(model, observation_);
    // Made before the old one goes, since a GPU's buffers go with its last plan.
    auto plan = std::make_shared<const Plan>(
        Plan{plan_model(model, observation_, options_), count_points(model)});
    const std::scoped_lock lock(mutex_);
    plan_.swap(plan);
  }

  std::shared_ptr<const Plan> plan() const {
    const std::scoped_lock lock(mutex_);
    return plan_;
  }

  void apply(VisibilityBlock block, Operation operation) const {
    const std::shared_ptr<const Plan> plan = this->plan();
    validate_shapes(block, observation_.frequencies.size(), observation_.correlations.size());
    const auto shape = shape_of(block);
    if (options_.time_smearing && (!block.intervals || block.intervals->shape[0] != shape[0])) {
      fail(ErrorKind::usage, "time smearing needs the intervals of all {} rows, and has {}",
           shape[0], block.intervals ? block.intervals->shape[0] : 0);
    }
    if (!options_.time_smearing) block.intervals.reset();
    const std::size_t antennas = observation_.antennas.size();
    if (antennas > 0 && !(block.antenna1 && block.antenna2)) {
      fail(ErrorKind::usage,
           "the observation has antennas, so the block needs antenna1 and antenna2");
    }
    if (antennas == 0) block.antenna1 = block.antenna2 = std::nullopt;
    const auto varies = [](const auto& term) { return !term->properties().constant_in_time; };
    const bool timed = std::ranges::any_of(observation_.jones, varies);
    if (timed && !block.times)
      fail(ErrorKind::usage, "a Jones term varies with time, so the block needs its times");
    if (shape[0] == 0 || shape[1] == 0) return;
    validate_memory(block);
    if (!timed) block.times.reset();
    std::visit([](const auto& data) { validate_as_writable(data, "data"); }, block.data);
    if (!block.cuda_stream) {
      validate_baselines(block, antennas);
    } else if (plan->model.device == "cpu") {
      fail(ErrorKind::usage,
           "the block has a CUDA stream, but the plan is for the CPU; plan with the device "
           "\"cuda\"");
    }
    // Shapes and smearing are even in uvw, so this changes the phase alone.
    if (observation_.sign == PhaseSign::minus) block.uvw_to_metres = -block.uvw_to_metres;
    Progress progress(options_.progress, static_cast<double>(shape[0] * shape[1]) *
                                             static_cast<double>(plan->components));
    plan->model.run(block, operation, progress);
    block.cuda_stream ? progress.rethrow_if_cancelled() : progress.finish();
  }

 private:
  Observation observation_;
  Options options_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Plan> plan_;
};

Predictor::Predictor(const SkyModel& model, const Observation& observation,
                     const Options& options) {
  validate(options);
  validate(observation);
  validate(smearing_of(options), observation);
  planning_ = std::make_unique<Planning>(observation, options);
  set_model(model);
}

Predictor::Predictor(Predictor&& other) noexcept = default;
Predictor& Predictor::operator=(Predictor&& other) noexcept = default;
Predictor::~Predictor() = default;

void Predictor::predict(const VisibilityBlock& block) const {
  planning_->apply(block, Operation::predict);
}

void Predictor::subtract(const VisibilityBlock& block) const {
  planning_->apply(block, Operation::subtract);
}

void Predictor::add(const VisibilityBlock& block) const {
  planning_->apply(block, Operation::add);
}

void Predictor::set_model(const SkyModel& model) {
  planning_->plan_for(model);
}

std::string Predictor::device() const {
  return planning_->plan()->model.device;
}

Method Predictor::method() const {
  return planning_->plan()->model.method;
}

Explanation Predictor::explain() const {
  return planning_->plan()->model.explanation;
}

std::vector<std::string> Predictor::warnings() const {
  return list_of(planning_->plan()->model.warnings, &Warning::text);
}

std::vector<std::string> Predictor::warning_codes() const {
  return list_of(planning_->plan()->model.warnings, &Warning::code);
}

}  // namespace skymodel
