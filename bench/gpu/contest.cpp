#include "bench/gpu/contest.hpp"

#include <algorithm>
#include <cstdio>

#include "bench/gpu/memo_kernel.hpp"
#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "cuda/executor.hpp"
#include "cuda/streams/streamed_engine.hpp"
#include "engine/gpus.hpp"
#include "engine/planner/planner.hpp"

namespace skymodel::bench {
namespace {

template <typename T>
std::vector<T> every_nth_row(const std::vector<T>& all, std::size_t rows) {
  constexpr std::size_t step = 97;
  const std::size_t width = all.size() / rows;
  std::vector<T> some;
  for (std::size_t row = (rows - 1) % step; row < rows; row += step) {
    some.insert(some.end(), &all[row * width], &all[row * width] + width);
  }
  return some;
}

Samples spread_on_the_cpu(const Workload& all) {
  const Workload some = {all.model, all.observation, every_nth_row(all.uvw, all.rows())};
  return time_prediction(some, {.device = "cpu"}, 0, some.rows()).result;
}

}  // namespace

Contest::Contest(std::string name, Workload workload, double seconds)
    : name_(std::move(name)),
      workload_(std::move(workload)),
      seconds_(seconds),
      sources_(workload_.model, workload_.observation),
      shape_{workload_.rows(), sources_.channels.size(), sources_.planes.mixes.size()},
      first_rows_(time_prediction(workload_, {.method = Method::reference}, 0,
                                  sources_.sources.size() > 10'000 ? 1 : 4)
                      .result),
      spread_rows_(spread_on_the_cpu(workload_)),
      pageable_(shape_[0] * shape_[1] * shape_[2]),
      pinned_(cuda::Buffer::pinned(gpu, pageable_.size() * sizeof(Sample))),
      on_gpu_(cuda::Buffer::on_gpu(gpu, pinned_.bytes())),
      uvw_on_gpu_(cuda::Buffer::upload(gpu, workload_.uvw)) {}

void Contest::print_heading() {
  fmt::print("\nMilliseconds for one prediction, and terms/s with pinned memory.\n");
  fmt::print("{:<9}{:>10}  {:<18}{:>10}{:>10}{:>10}{:>10}{:>9}\n", "workload", "components",
             "method", "kernels", "pinned", "pageable", "terms/s", "error");
}

/// A warm plan has paid for itself, as in a long job.
Plan Contest::plan_for(Method method, double asked) const {
  const Options options = {.method = method,
                           .accuracy = asked,
                           .expected_rows = 1 << 30,
                           .typical_uvw = typical_uvw(workload_)};
  return make_plan(sources_, options, costs_on({gpu}));
}

Times Contest::by(Method method, std::string_view note, const cuda::StreamOptions& options,
                  double asked) {
  const Plan plan = plan_for(method, asked);
  const std::string label = fmt::format(
      "{}{}{}{}", method == Method::automatic ? "auto: " : "", to_string(main_method(plan)),
      plan.front().parts.front().in_float ? "" : ", double", note);
  const Times times = measure(label, *cuda::make_executor(sources_, plan, asked, {gpu}, options));
  // The samples are floats, so they cannot show a tighter accuracy.
  if (worst_error_ > accuracy) fail(ErrorKind::accuracy, "That error is beyond the accuracy.");
  return times;
}

Times Contest::memo() {
  const auto plan = [&](int number) { return plan_memo_sum(sources_, number); };
  return measure("memo's kernel",
                 cuda::StreamedEngine(sources_.planes, sources_.sources.size(), {gpu}, plan));
}

double Contest::pinned_seconds(Method method, const cuda::StreamOptions& options) {
  worst_error_ = 0;
  const auto engine =
      cuda::make_executor(sources_, plan_for(method, accuracy), accuracy, {gpu}, options);
  const double seconds = time_in(*engine, pinned_.data<Sample>());
  if (worst_error_ > accuracy) fail(ErrorKind::accuracy, "The error is {:.2g}.", worst_error_);
  return seconds;
}

Times Contest::measure(std::string_view label, const Engine& engine) {
  worst_error_ = 0;
  const Times times = {time_in(engine, on_gpu_.data<Sample>()),
                       time_in(engine, pinned_.data<Sample>()), time_in(engine, pageable_.data())};
  fmt::print("{:<9}{:>10}  {:<18}{:>10.3f}{:>10.3f}{:>10.3f}{:>10.2e}{:>9.1e}\n", name_,
             sources_.sources.size(), label, 1e3 * times.kernels, 1e3 * times.pinned,
             1e3 * times.pageable, terms() / times.pinned, worst_error_);
  std::fflush(stdout);
  return times;
}

double Contest::time_in(const Engine& engine, Sample* samples) {
  // The last contender's answer must not pass for this one's.
  const Samples zeros(pageable_.size());
  stream_.copy(samples, zeros.data(), pinned_.bytes());
  stream_.synchronize();

  const bool resident = samples == on_gpu_.data<Sample>();
  const double* const uvw = resident ? uvw_on_gpu_.data<double>() : workload_.uvw.data();
  VisibilityBlock block = {.uvw = View<const double, 2>(uvw, {shape_[0], 3}),
                           .data = View<Sample, 3>(samples, shape_)};
  if (resident) block.cuda_stream = stream_.handle();
  const auto predict = [&] {
    const Stopwatch stopwatch;
    Progress progress;
    engine.apply(block, Operation::predict, progress);
    stream_.synchronize();
    return stopwatch.seconds();
  };
  predict();  // Warms the plan and the clocks.
  double best = INFINITY;
  const Stopwatch all;
  for (int run = 0; run < 3 || all.seconds() < seconds_; ++run) best = std::min(best, predict());
  worst_error_ = std::max(worst_error_, error_in(samples));
  return best;
}

double Contest::error_in(const Sample* result) const {
  Samples got(pageable_.size());
  stream_.copy(got.data(), result, pinned_.bytes());
  stream_.synchronize();
  const double first = contract_error(workload_, got, first_rows_);
  const double spread = contract_error(workload_, every_nth_row(got, shape_[0]), spread_rows_);
  return std::isnan(first + spread) ? INFINITY : std::max(first, spread);
}

}  // namespace skymodel::bench
