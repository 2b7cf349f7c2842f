// The CUDA methods against the memo's kernel, in four streams and one, with and without transfers.

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "bench/gpu/memo_kernel.hpp"
#include "bench/measure.hpp"
#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "cuda/cuda.hpp"
#include "cuda/executor.hpp"
#include "cuda/streams/streamed_engine.hpp"
#include "engine/options.hpp"
#include "engine/planner.hpp"

namespace skymodel::bench {
namespace {

using Sample = Samples::value_type;

constexpr int gpu = 0;
constexpr double accuracy = 1e-5;
constexpr std::size_t most_components = 8192;

/// In seconds, with a warm plan.
struct Times {
  double kernels;   ///< The block is on the GPU.
  double pinned;    ///< Host to host.
  double pageable;  ///< Host to host, through the staging buffers.
  double error;     ///< The worst of the three.
};

/// The first run warms the plan and the clocks.
template <typename Work>
double best_time(Work&& work) {
  work();
  double best = INFINITY;
  const Stopwatch all;
  for (int run = 0; run < 3 || all.seconds() < 0.2; ++run) {
    const Stopwatch one;
    work();
    best = std::min(best, one.seconds());
  }
  return best;
}

/// A workload, with room for its result in each kind of memory.
class Contest {
 public:
  Contest(std::string_view name, std::size_t components)
      : name_(name),
        workload_(make_workload(name, components)),
        sources_(workload_.model, workload_.observation),
        shape_{workload_.rows(), sources_.channels.size(), sources_.planes.mixes.size()},
        want_(time_prediction(workload_, {.method = Method::reference}, 0, 4).result),
        pageable_(shape_[0] * shape_[1] * shape_[2]),
        pinned_(cuda::Buffer::pinned(gpu, pageable_.size() * sizeof(Sample))),
        on_gpu_(cuda::Buffer::on_gpu(gpu, pinned_.bytes())),
        uvw_on_gpu_(cuda::Buffer::upload(gpu, workload_.uvw)) {}

  double terms() const {
    return static_cast<double>(shape_[0] * shape_[1] * sources_.sources.size());
  }

  /// Throws if the answer is wrong.
  Times by(Method method, std::string_view note = {}, int streams = 4, double asked = accuracy) {
    // A warm plan has paid for itself, as in a long job.
    const Plan plan = make_plan(sources_,
                                {.method = method,
                                 .accuracy = asked,
                                 .expected_rows = 1 << 30,
                                 .typical_uvw = typical_uvw(workload_)},
                                gpu_costs());
    const std::string label = fmt::format(
        "{}{}{}{}", method == Method::automatic ? "auto: " : "", to_string(main_method(plan)),
        plan.front().parts.front().in_float ? "" : ", double", note);
    const Times times =
        measure(label, *cuda::make_executor(sources_, plan, asked, {gpu}, {streams}));
    // The samples are floats, so they cannot show a tighter accuracy.
    if (!(times.error <= accuracy)) fail(ErrorKind::accuracy, "That error is beyond the accuracy.");
    return times;
  }

  Times memo() {
    const auto plan = [&](int number) { return plan_memo_sum(sources_, number); };
    return measure("memo's kernel",
                   cuda::StreamedEngine(sources_.planes, sources_.sources.size(), {gpu}, plan));
  }

 private:
  Times measure(std::string_view label, const Engine& engine) {
    const Progress::Callback silent;
    const auto predict = [&](const double* uvw, Sample* data, std::optional<void*> stream) {
      Progress progress(silent, 0);
      engine.apply({.uvw = View<const double, 2>(uvw, {shape_[0], 3}),
                    .data = View<Sample, 3>(data, shape_),
                    .cuda_stream = stream},
                   Operation::predict, progress);
    };
    // The last contender's answer must not pass for this one's.
    std::ranges::fill(pageable_, 0);
    std::memset(pinned_.data(), 0, pinned_.bytes());
    stream_.copy(on_gpu_.data(), pinned_.data(), pinned_.bytes());
    stream_.synchronize();

    Times times = {};
    times.kernels = best_time([&] {
      predict(uvw_on_gpu_.data<double>(), on_gpu_.data<Sample>(), stream_.handle());
      stream_.synchronize();
    });
    times.pinned = best_time([&] { predict(workload_.uvw.data(), pinned_.data<Sample>(), {}); });
    times.pageable = best_time([&] { predict(workload_.uvw.data(), pageable_.data(), {}); });
    times.error = worst_error();
    fmt::print("{:<9}{:>10}  {:<18}{:>10.3f}{:>10.3f}{:>10.3f}{:>10.2e}{:>9.1e}\n", name_,
               sources_.sources.size(), label, 1e3 * times.kernels, 1e3 * times.pinned,
               1e3 * times.pageable, terms() / times.pinned, times.error);
    std::fflush(stdout);
    return times;
  }

  /// The reference has time only for the first rows. These reach into every chunk of the block.
  template <typename T>
  std::vector<T> every_nth_row(const std::vector<T>& all) const {
    constexpr std::size_t step = 97;
    const std::size_t width = all.size() / shape_[0];
    std::vector<T> some;
    for (std::size_t row = (shape_[0] - 1) % step; row < shape_[0]; row += step) {
      some.insert(some.end(), &all[row * width], &all[row * width] + width);
    }
    return some;
  }

  Samples spread_on_the_cpu() const {
    const Workload some = {workload_.model, workload_.observation, every_nth_row(workload_.uvw)};
    return time_prediction(some, {.device = "cpu"}, 0, some.rows()).result;
  }

  double worst_error() const {
    double worst = 0;
    for (const Sample* result : std::array<const Sample*, 3>{
             pageable_.data(), pinned_.data<Sample>(), on_gpu_.data<Sample>()}) {
      Samples got(pageable_.size());
      stream_.copy(got.data(), result, got.size() * sizeof(Sample));
      stream_.synchronize();
      for (const double error : {contract_error(workload_, got, want_),
                                 contract_error(workload_, every_nth_row(got), spread_)}) {
        worst = std::isnan(error) ? INFINITY : std::max(worst, error);
      }
    }
    return worst;
  }

  std::string_view name_;
  Workload workload_;
  Sources sources_;
  std::array<std::size_t, 3> shape_;
  Samples want_;
  Samples spread_ = spread_on_the_cpu();
  Samples pageable_;
  cuda::Buffer pinned_;
  cuda::Buffer on_gpu_;
  cuda::Buffer uvw_on_gpu_;
  cuda::Stream stream_{gpu};
};

void report_target(std::string_view what, double value, double target) {
  fmt::print("{:<58}{:>9.3g}  target {:g}: {}\n", what, value, target,
             value >= target ? "met" : "MISSED");
}

void run() {
  if (const cuda::Inventory inventory = cuda::inventory(); inventory.gpus == 0) {
    fail(ErrorKind::device, "There is nothing to measure: {}.", inventory.why_unavailable);
  }
  if (const std::string why_unavailable = cuda::why_no_cufft(); !why_unavailable.empty()) {
    fail(ErrorKind::device, "The delay method cannot be measured: {}.", why_unavailable);
  }
  fmt::print("{}. Milliseconds for one prediction, and terms/s with pinned memory.\n",
             cuda::describe(gpu));
  fmt::print("{:<9}{:>10}  {:<18}{:>10}{:>10}{:>10}{:>10}{:>9}\n", "workload", "components",
             "method", "kernels", "pinned", "pageable", "terms/s", "error");

  struct Results {
    Times four;
    Times one;
    Times memo;
    Times chosen;
    double terms;
  };
  const auto compare = [](std::size_t components) {
    Contest contest("memo", components);
    for (const Method method : {Method::factored, Method::delay}) contest.by(method);
    return Results{contest.by(Method::direct), contest.by(Method::direct, ", 1 stream", 1),
                   contest.memo(), contest.by(Method::automatic), contest.terms()};
  };
  const double transfer_seconds = compare(1).four.pinned;
  for (const std::size_t components : {8, 64, 256, 1024}) compare(components);
  const Results largest = compare(most_components);
  const auto balance = static_cast<std::size_t>(
      std::ceil(most_components * transfer_seconds / largest.four.kernels));
  const Results balanced = compare(balance);
  Contest tight("memo", 1024);
  for (const Method method : {Method::direct, Method::factored, Method::delay}) {
    tight.by(method, {}, 4, 1e-9);
  }
  for (const std::string_view name : {"wide", "hi"}) {
    Contest contest(name, most_components);
    for (const Method method : {Method::direct, Method::delay, Method::grid, Method::automatic})
      contest.by(method);
  }

  fmt::print("\nThe targets are for an H100.\n");
  report_target("Speed over the memo's kernel, 8192 components",
                largest.memo.pinned / largest.four.pinned, 1);
  report_target("Terms/s host to host by direct, 8192 components",
                largest.terms / largest.four.pinned, 1.5e12);
  report_target("Terms/s host to host by auto, 8192 components",
                largest.terms / largest.chosen.pinned, 1e13);
  report_target(fmt::format("Four streams over one, in balance at {} components", balance),
                balanced.one.pinned / balanced.four.pinned, 1.5);
}

}  // namespace
}  // namespace skymodel::bench

int main() try {
  skymodel::bench::run();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
