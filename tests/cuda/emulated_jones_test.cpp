// What only the emulation can show of Jones terms.

#include <thread>

#include "tests/compute/jones_problems.hpp"
#include "tests/compute/random.hpp"
#include "tests/cuda/emulated.hpp"

namespace skymodel::test {
namespace {

class EmulatedJones : public Emulated {
 protected:
  EmulatedJones() {
    problem = under_beam({}, 40, 4);
    add_field(problem, 40, 0.02);
  }

  Visibilities predicted_by(const Predictor& predictor) const {
    const std::array shape = {problem.rows(), problem.observation.frequencies.size(),
                              std::size_t{4}};
    Visibilities got(shape[0] * shape[1] * shape[2]);
    VisibilityBlock block = block_of(problem);
    block.data = View<std::complex<double>, 3>(got.data(), shape);
    predictor.predict(block);
    return got;
  }

  double distance_of(const Visibilities& got) const {
    return largest_difference(got, predict(reference_variant(), problem, 0));
  }
};

TEST_F(EmulatedJones, NeedNoCufftAndLaunchOnlyWhatTheirTrialsDid) {
  machine.has_cufft = false;
  std::set<void*> used;
  for (const Method method : {Method::direct, Method::delay}) {
    for (const double accuracy : {1e-5, 1e-9}) {
      const Predictor predictor = plan({"cuda:0,1", method, accuracy});
      EXPECT_EQ(predictor.device(), "cuda:0,1");
      const std::set<void*> tried = std::exchange(record, {}).kernels;
      EXPECT_LT(distance_of(predicted_by(predictor)), 20 * accuracy);
      EXPECT_THAT(record.kernels, testing::IsSubsetOf(tried));
      const std::size_t before = used.size();
      used.merge(record.kernels);
      EXPECT_GT(used.size(), before) << to_string(method) << " at " << accuracy;
    }
  }
}

TEST_F(EmulatedJones, AreTakenByAutoOnlyWhereAGpuPays) {
  machine.multiprocessors = 132;
  problem.observation.antennas.resize(60);
  add_field(problem, 2000, 0.02);
  EXPECT_EQ(plan({.expected_rows = 1000}).device(), "cpu");
  EXPECT_EQ(record.calls, 0) << "a small job must not even start the driver";
  EXPECT_EQ(plan({.expected_rows = huge}).device(), "cuda:0");
  problem.observation.frequencies = even_channels(140e6, 1e3, 8192);
  EXPECT_EQ(plan({.expected_rows = huge}).device(), "cpu") << "its delay grids would be faster";
}

TEST_F(EmulatedJones, AreKeptFromAGpuThatMissesEitherBarrier) {
  machine.multiprocessors = 132;
  problem.observation.antennas.resize(60);
  add_field(problem, 2000, 0.02);
  for (const int barrier : {0, 1}) {
    machine.skipped_barrier = barrier;
    EXPECT_EQ(refusal_of({"cuda"}), ErrorKind::device);
    const Predictor predictor = plan({.expected_rows = huge});
    EXPECT_EQ(predictor.device(), "cpu");
    EXPECT_THAT(predictor.warnings(), testing::Contains(HasSubstr("Jones terms")));
  }
}

TEST_F(EmulatedJones, ReportEachCallThatFails) {
  const Variant variant =
      from_tables_on({1}, Method::delay, {.streams = 2, .chunk_bytes = 64 << 10});
  const Visibilities want = predict(reference_variant(), problem, 0);
  fail_each_call([&] { return largest_difference(predict(variant, problem, 1e-5), want); });
}

TEST_F(EmulatedJones, SayWhenOnePackDoesNotFit) {
  const Variant variant = from_tables_on({0}, Method::direct, {.table_bytes = 4 << 10});
  EXPECT_THAT(error_from([&] { predict(variant, problem, 1e-5); }),
              StartsWith("cuda:0: the Jones terms of 3 antennas need"));
}

TEST_F(EmulatedJones, StopBetweenThePiecesOfABatch) {
  add_field(problem, 900, 0.02);
  const auto engine =
      from_tables_on({0}, Method::delay, {.table_bytes = 64 << 10}).make(problem, 1e-5);
  record = {};
  predict(*engine, problem);
  ASSERT_GT(launches_of("StoreJob"), 1);

  record = {};
  const Progress::Callback cancel = [](double, double) {
    if (launches_of("StoreJob") > 0) throw std::runtime_error("cancelled");
  };
  // The callback is asked only so often.
  machine.before_wait = [] { std::this_thread::sleep_for(std::chrono::milliseconds(150)); };
  Progress progress(cancel, 1);
  Visibilities got(problem.rows() * 40 * 4);
  VisibilityBlock block = block_of(problem);
  block.data = View<std::complex<double>, 3>(got.data(), {problem.rows(), 40, 4});
  engine->apply(block, Operation::predict, progress);
  EXPECT_THROW(progress.rethrow_if_cancelled(), std::runtime_error);
  EXPECT_EQ(launches_of("StoreJob"), 1);
}

TEST_F(EmulatedJones, OfTwoPlansShareABufferFromTwoThreads) {
  const Predictor first = plan({"cuda"});
  const Visibilities want = predicted_by(first);
  problem.model.components.resize(20);
  const Predictor second = plan({"cuda"});
  const std::jthread other([&] {
    for (int round = 0; round < 5; ++round) EXPECT_EQ(predicted_by(first), want);
  });
  for (int round = 0; round < 5; ++round) EXPECT_LT(distance_of(predicted_by(second)), tolerance);
}

}  // namespace
}  // namespace skymodel::test
