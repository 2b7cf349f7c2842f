#include "commands/devices/gpu_record.hpp"

#include <algorithm>
#include <complex>
#include <random>

#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/units.hpp"
#include "cuda/cuda.hpp"
#include "engine/gpu_trials.hpp"
#include "engine/options.hpp"

namespace skymodel::commands {
namespace {

class Benchmark {
 public:
  explicit Benchmark(const BenchmarkSize& size) : size_(size) {
    std::mt19937_64 random;  // The default seed, so that records compare.
    const auto within = [&](double half) {
      return half * (static_cast<double>(random()) * 0x1p-63 - 1);
    };
    while (model_.components.size() < size.components)
      model_.components.push_back({{within(degree / 4), within(degree / 4)}, {1 + within(1)}});
    for (std::size_t channel = 0; channel < size.channels; ++channel) {
      observation_.frequencies.push_back(1e9 + 1e9 / static_cast<double>(size.channels) *
                                                   static_cast<double>(channel));
    }
    while (uvw_.size() < 3 * size.rows) uvw_.push_back(within(6e3));
    exact_.resize(2 * size.channels);
    const Predictor reference(model_, observation_, {.device = "cpu", .method = Method::reference});
    reference.predict(rows_from(0, 1, exact_.data()));
    reference.predict(rows_from(size.rows - 1, 1, &exact_[size.channels]));
  }

  GpuRecord::Timing time(const std::string& device, Method method) const {
    const Predictor predictor(model_, observation_, {device, method});
    std::vector<Sample> samples(size_.rows * size_.channels);
    double seconds = INFINITY;
    for (int run = 0; run < 3; ++run) {
      const Stopwatch stopwatch;
      predictor.predict(rows_from(0, size_.rows, samples.data()));
      seconds = std::min(seconds, stopwatch.seconds());
    }
    const auto terms = static_cast<double>(samples.size() * size_.components);
    return {method, terms / seconds, error_of(samples)};
  }

 private:
  using Sample = std::complex<float>;

  VisibilityBlock rows_from(std::size_t first, std::size_t rows, Sample* samples) const {
    return {.uvw = View<const double, 2>(&uvw_[3 * first], {rows, 3}),
            .data = View<Sample, 3>(samples, {rows, size_.channels, 1})};
  }

  double error_of(const std::vector<Sample>& samples) const {
    double error = 0;
    for (std::size_t index = 0; index < exact_.size(); ++index) {
      const std::size_t at =
          index < size_.channels ? index : samples.size() - exact_.size() + index;
      error += std::norm(samples[at] - exact_[index]) / static_cast<double>(exact_.size());
    }
    double flux = 0;
    for (const Component& each : model_.components) flux += each.flux.i * each.flux.i;
    return std::sqrt(error / flux);
  }

  BenchmarkSize size_;
  SkyModel model_;
  Observation observation_;
  std::vector<double> uvw_;
  std::vector<Sample> exact_;  ///< Of the first row and the last.
};

void require_within(double accuracy, double error) {
  if (!(error <= accuracy)) fail(ErrorKind::accuracy, "the error is {:.2g}", error);
}

}  // namespace

GpuRecord check_gpu(int gpu, const BenchmarkSize& size,
                    const std::function<void(const std::string&)>& on_step) {
  const std::shared_ptr<void> ready = cuda::keep_gpus_ready();
  GpuRecord record = {fmt::format("cuda:{}", gpu)};
  const bool has_fft = cuda::why_no_cufft().empty();
  const auto step = [&](const std::string& name, const auto& work) {
    if (on_step) on_step(name);
    try {
      work();
    } catch (const std::exception& error) {
      record.failures.push_back(fmt::format("{}: {}", name, error.what()));
    }
  };

  for (const Trial& trial : all_trials()) {
    if (trial.needs_cufft() && !has_fft) {
      record.trials_not_run += 1;
      continue;
    }
    step(trial.name(), [&] {
      const double error = trial.error_on(gpu);
      require_within(trial.accuracy, error);
      record.trials_passed += 1;
      record.worst_share = std::max(record.worst_share, error / trial.accuracy);
    });
  }

  const Benchmark benchmark(size);
  for (const Method method : {Method::direct, Method::factored, Method::delay}) {
    if (method == Method::delay && !has_fft) continue;
    step(fmt::format("the benchmark of {}", to_string(method)), [&] {
      const GpuRecord::Timing timing = benchmark.time(record.device, method);
      require_within(Options().accuracy, timing.error);
      record.timings.push_back(timing);
    });
  }
  return record;
}

}  // namespace skymodel::commands
