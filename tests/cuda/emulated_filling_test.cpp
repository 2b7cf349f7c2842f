// That work reaches a GPU in pieces which fill it, and goes to the kernels that suit it.

#include <atomic>
#include <chrono>
#include <thread>

#include "commands/simulate/simulate.hpp"
#include "core/base/fail.hpp"
#include "cuda/cuda.hpp"
#include "cuda/direct/spacings.hpp"
#include "engine/planner/planner.hpp"
#include "tests/cuda/emulated.hpp"

namespace skymodel::test {
namespace {

constexpr int h100 = 132;

/// The thread blocks that a multiprocessor holds, by the kernels' launch bounds.
int resident(Method method) {
  return method == Method::direct ? 4 : 2;
}

struct SetShape {
  std::size_t channels;
  double times;  ///< Of 351 rows each. They make several blocks.
  std::vector<Method> methods;
};

class FullGpu : public Emulated, public testing::WithParamInterface<SetShape> {};

// The emulation holds back each wait until a GPU's worth of thread blocks is in flight, or the
// job's last chunk is. If the command had to finish one block before it started the next, that
// would never come.
TEST_P(FullGpu, TheCommandKeepsItFullFromBlockToBlock) {
  if (!SKYMODEL_HAS_CASACORE) GTEST_SKIP() << "this build has no casacore";
  emulation::restart({.gpus = 1, .multiprocessors = h100, .finishes_in_order = true});
  const ScratchFolder folder;
  // So few that no launch can split them.
  const io::Paths model = {folder.write("model.cc", "1 0.1 0.2\n0.5 -0.1 0\n")};
  const SetShape& shape = GetParam();
  const std::size_t rows =
      io::simulate({.channels = shape.channels,
                    .hours = shape.times / 3600,
                    .interval = 1,
                    .models = model,
                    .format = io::SimulationFormat::measurement_set},
                   {.output = folder / "vis.ms", .compute = {.device = "cpu", .threads = 1}})
          .rows;
  const std::size_t all_bytes = rows * shape.channels * 2 * sizeof(std::complex<float>);

  const std::shared_ptr<void> ready = cuda::keep_gpus_ready();
  for (const Method method : shape.methods) {
    SCOPED_TRACE(to_string(method));
    machine.before_wait = {};
    io::FileOptions options = {.force = true,
                               .compute = {.device = "cuda", .method = method, .threads = 1},
                               .explain = true};
    io::subtract(folder / "vis.ms", model, options);  // Its trials are small, and go first.

    record = {};
    std::atomic<int> full_waits = 0;
    std::atomic<bool> drained = false;
    machine.before_wait = [&] {
      const auto patience = std::chrono::steady_clock::now() + std::chrono::seconds(60);
      while (emulation::bytes_downloaded() < all_bytes && !drained) {
        if (emulation::tiles_in_flight() >= static_cast<unsigned>(h100 * resident(method))) {
          full_waits += 1;
          return;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        if (std::chrono::steady_clock::now() < patience) continue;
        drained = true;
        ADD_FAILURE() << emulation::tiles_in_flight() << " thread blocks are in flight after "
                      << emulation::bytes_downloaded() << " bytes of " << all_bytes;
      }
    };
    options.explain = false;
    const io::Summary summary = io::subtract(folder / "vis.ms", model, options);
    EXPECT_GT(full_waits, 0);
    EXPECT_LT(summary.rms_after.value(), 1e-5 * summary.rms_before.value());
  }
}

INSTANTIATE_TEST_SUITE_P(
    , FullGpu,
    testing::Values(SetShape{1, 3200, {Method::direct}},
                    SetShape{64, 170, {Method::direct, Method::factored, Method::delay}},
                    SetShape{1024, 11, {Method::direct, Method::factored, Method::delay}}),
    [](const auto& each) { return fmt::format("channels_{}", each.param.channels); });

TEST_F(Emulated, DelaySplitsItsSourcesForAFewRows) {
  machine = {.multiprocessors = 4};
  problem = scattered_points(2, 64, 4200);
  problem.uvw[0] = problem.uvw[1] = problem.uvw[2] = 0;
  for (const double accuracy : {1e-5, 1e-10}) {
    const Predictor predictor = plan({"cuda", Method::delay, accuracy});
    record = {};
    EXPECT_LT(error_of(predictor), 3 * accuracy * std::sqrt(2100));
    EXPECT_GE(record.most_tiles, machine.multiprocessors * resident(Method::delay));
  }
}

TEST_F(Emulated, EveryChoiceOfTheSweepsGivesTheSameSum) {
  problem = scattered_points(40, 600, 130);
  const Visibilities want = predict(reference_variant(), problem, 0);
  for (const Method method : {Method::direct, Method::factored}) {
    for (const int columns : {1, 2, 4}) {
      Visibilities got(want.size());
      run(*on_gpus(problem, method, 1e-5, {0}, {columns, 128 << 10, columns, 8 / columns}),
          block_of(problem, got.data()), Operation::predict);
      EXPECT_LT(largest_difference(got, want), 1e-5 * std::sqrt(130));
    }
  }
}

TEST_F(Emulated, ASecondCallerQueuesItsChunksBeforeTheFirstHasFinished) {
  problem = scattered_points(256, 64, 1);
  const Predictor predictor = plan({"cuda"});
  const std::size_t one_block = problem.rows() * 64 * sizeof(std::complex<double>);
  record = {};
  std::atomic<int> waits = 0;
  std::atomic<bool> overlapped = false;
  // The first to wait has four chunks, and its last wait stays until the other has queued one.
  machine.before_wait = [&, first = std::make_shared<std::atomic<std::thread::id>>()] {
    std::thread::id nobody;
    first->compare_exchange_strong(nobody, std::this_thread::get_id());
    if (*first != std::this_thread::get_id() || ++waits != 4) return;
    for (int tries = 0; tries < 100'000 && !overlapped; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      overlapped = emulation::bytes_downloaded() > one_block;
    }
  };
  std::jthread other([&] { EXPECT_LT(error_of(predictor), tolerance); });
  EXPECT_LT(error_of(predictor), tolerance);
  other.join();
  EXPECT_TRUE(overlapped);
}

TEST(Spacings, AnUnevenStretchLeavesTheOtherChannelsToBeStepped) {
  std::vector<Channel> channels;
  const auto add = [&](int count, double start, double wobble) {
    for (int index = 0; index < count; ++index)
      channels.push_back(
          {.per_metre = start + index / 64.0 + wobble * std::sin(index * index + 1)});
  };
  add(100, 3, 0);
  add(7, 6, 1e-3);
  add(48, 7, 0);
  add(48, 9, 0);
  add(5, 11, 0);
  std::vector<std::pair<std::size_t, bool>> found;
  for (const auto& [range, stepped] : cuda::spacings_of(channels, {}))
    found.emplace_back(range.count, stepped);
  using testing::Pair;
  EXPECT_THAT(found, ElementsAre(Pair(100, true), Pair(7, false), Pair(48, true), Pair(48, true),
                                 Pair(5, false)));
}

TEST_F(Emulated, AutoPrefersTheCpuToAConsumerGpuInDouble) {
  problem = scattered_points(1, 8, 1000);
  const auto device_at = [&](double accuracy) {
    return plan({.accuracy = accuracy, .expected_rows = huge}).device();
  };
  machine = {.gpu_bytes = 3 << 20, .multiprocessors = h100};
  EXPECT_EQ(device_at(1e-9), "cuda:0");
  machine.multiprocessors = 28;  // An RTX 3060.
  machine.double_cost = 32;
  EXPECT_EQ(device_at(1e-9), "cpu");
  EXPECT_EQ(device_at(1e-5), "cuda:0");
}

TEST(GpuCosts, UnevenAndSingleChannelsCostNoMoreWhereDoublesAreSlow) {
  for (const std::size_t channels : {1, 200}) {
    Problem problem = scattered_points(1, channels, 1000);
    for (double& frequency : problem.observation.frequencies)
      frequency += 1e4 * std::sin(frequency);
    const auto seconds = [&](int double_lanes, double accuracy) {
      return seconds_per_row(make_plan(problem.sources(),
                                       {.method = Method::direct, .accuracy = accuracy},
                                       gpu_costs(true, {.double_lanes = double_lanes})));
    };
    EXPECT_LT(seconds(2, 1e-5), 1.1 * seconds(64, 1e-5));
    EXPECT_GT(seconds(2, 1e-9), 30 * seconds(64, 1e-9));
  }
}

}  // namespace
}  // namespace skymodel::test
