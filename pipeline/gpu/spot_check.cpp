#include "pipeline/gpu/spot_check.hpp"

#include <algorithm>
#include <limits>

#include "core/base/arithmetic.hpp"
#include "core/base/threads.hpp"

namespace skymodel::io {
namespace {

double samples_to_check(double points) {
  constexpr double terms = 3e6;
  constexpr double terms_for_a_sample = 64;  // At least, since each is copied and prepared.
  return terms / std::max(points, terms_for_a_sample);
}

/// In each setup. A row for each sample, as far as it is cheap to draw from all their channels.
std::size_t rows_to_check(const Selection& selection, double points) {
  const double rows = std::clamp(samples_to_check(points), 4.0, 1024.0);
  return divide_up(static_cast<std::size_t>(rows), selection.setups.size());
}

/// The plan warns of parts that cancel, and then promises no accuracy for their sum.
double accuracy_to_check(const JobPredictor& plan, double accuracy) {
  const bool cancels = std::ranges::count(plan.warnings, "cancellation", &Warning::code) > 0;
  return cancels ? limits::loosest_accuracy : accuracy;
}

bool is_finite(const SampleBatch::Sample& sample) {
  return std::ranges::all_of(sample.values, [](auto it) { return std::isfinite(std::abs(it)); });
}

}  // namespace

SpotCheck::SpotCheck(Plans& plans, const Selection& selection, double accuracy, double points)
    : device_(plans.first().device),
      accuracy_(accuracy_to_check(plans.first(), accuracy)),
      sampler_(plans, selection, rows_to_check(selection, points), samples_to_check(points),
               [this](SampleBatch batch) { start(std::move(batch)); }) {}

void SpotCheck::inspect(const PlanKey& key, const VisibilityBlock& predicted) {
  sampler_.inspect(key, predicted);
  // A block's samples go at once, so that a faulty GPU is not used for long.
  sampler_.flush();
  if (comparing_.valid() &&
      comparing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    wait();
}

void SpotCheck::finish() {
  wait();
}

void SpotCheck::start(SampleBatch batch) {
  const bool finite = std::ranges::all_of(batch.samples, is_finite);
  wait();
  comparing_ = in_background([this, own = std::move(batch)] { compare(own); });
  // Otherwise the model would be blamed for overflowing.
  if (!finite) wait();
}

void SpotCheck::wait() {
  if (comparing_.valid()) comparing_.get();
}

void SpotCheck::compare(const SampleBatch& batch) {
  constexpr double largest_float = std::numeric_limits<float>::max();
  rounding_ = std::max(rounding_, batch.rounding);
  for (const SampleBatch::Sample& sample : batch.samples) {
    const Verification::Powers powers = batch.compare(sample);
    if (!(powers.visibility < largest_float * largest_float)) continue;  // It really overflows.
    powers_ += powers;
    // There may be few samples, so they get what the contract allows one channel.
    if (powers_.relative_error() <= 3 * (accuracy_ + rounding_)) continue;
    fail(ErrorKind::accuracy,
         "{}: a sample of its predictions differs from the reference by {:.2g}, where the accuracy "
         "is {:g}",
         device_, powers_.relative_error(), accuracy_);
  }
}

}  // namespace skymodel::io
