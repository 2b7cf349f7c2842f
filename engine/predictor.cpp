#include "skymodel/predictor.hpp"

#include "core/fail.hpp"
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
    if (baseline.usable() || wholly_flagged(block, row)) continue;
    if (Baseline{baseline.u, baseline.v, baseline.w}.usable()) {
      fail(ErrorKind::input, "row {} has an interval of {} s; it must be from 0 to {:g} s", row,
           baseline.interval, limits::interval_seconds);
    }
    fail(ErrorKind::input,
         "row {} has uvw ({}, {}, {}) m; on a row that is not wholly flagged, each must be finite "
         "and within {:g} m",
         row, baseline.u, baseline.v, baseline.w, limits::baseline_metres);
  }
}

}  // namespace

struct Predictor::Plan {
  void validate_shapes(const VisibilityBlock& block) const {
    const auto shape = shape_of(block);
    const auto uvw = std::visit([](const auto& view) { return view.shape; }, block.uvw);
    if (uvw[0] != shape[0] || uvw[1] != 3) {
      fail(ErrorKind::usage, "uvw is {} x {}, but {} rows of data need {} x 3", uvw[0], uvw[1],
           shape[0], shape[0]);
    }
    if (block.first_channel > channels || shape[1] > channels - block.first_channel) {
      fail(ErrorKind::usage,
           "the block has {} channels from channel {}, but the observation has {}", shape[1],
           block.first_channel, channels);
    }
    if (shape[2] != correlations) {
      fail(ErrorKind::usage, "the block has {} correlations, but the observation has {}", shape[2],
           correlations);
    }
    if (time_smearing && (!block.intervals || block.intervals->shape[0] != shape[0])) {
      fail(ErrorKind::usage, "time smearing needs the intervals of all {} rows, and has {}",
           shape[0], block.intervals ? block.intervals->shape[0] : 0);
    }
    if (block.flags && block.flags->shape != shape) {
      const auto& flags = block.flags->shape;
      fail(ErrorKind::usage, "the flags are {} x {} x {}, but the data are {} x {} x {}", flags[0],
           flags[1], flags[2], shape[0], shape[1], shape[2]);
    }
  }

  void apply(VisibilityBlock block, Operation operation) const {
    validate_shapes(block);
    if (!time_smearing) block.intervals.reset();
    const auto shape = shape_of(block);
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
  plan_ = std::make_unique<Plan>(Plan{choose_engine(model, observation, options),
                                      model.components.size(), observation.frequencies.size(),
                                      observation.correlations.size(), options.time_smearing,
                                      options.progress});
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
