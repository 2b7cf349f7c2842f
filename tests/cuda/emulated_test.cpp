// What only the emulation can show: failures, traffic, and that it notices broken code.

#include "tests/cuda/emulated.hpp"

#include "bench/gpu/memo_kernel.hpp"
#include "commands/simulate/simulate.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/streams/streamed_engine.hpp"
#include "engine/distributed.hpp"
#include "engine/gpus.hpp"

namespace skymodel::test {

const char* const tested_device = "cuda";

std::vector<Variant> fast_variants() {
  const auto by = [](Method method) {
    return
        [=](const Problem& problem, double accuracy) { return on_gpus(problem, method, accuracy); };
  };
  const auto direct = [](const Problem& problem, double accuracy) {
    return on_gpus(problem, Method::direct, accuracy, {0}, small_chunks);
  };
  const auto launched = [](std::string_view job) {
    return [=] {
      const bool any = launches_of(job) > 0;
      record.launches.clear();
      return any;
    };
  };
  return {{.name = "emulated", .make = direct, .has_run = launched("Pass")},
          {.name = "emulated_factored",
           .make = by(Method::factored),
           .share = 0.25,
           .has_run = launched("Factored")},
          {.name = "emulated_delay",
           .make = by(Method::delay),
           .share = 0.5,
           .has_run = launched("Spreading")},
          {.name = "emulated_grid",
           .make = by(Method::grid),
           .repeats = true,
           .share = 0.25,
           .has_run = launched("DegridJob")}};
}

namespace {

TEST_F(Emulated, FourStreamsOverlapAndPredictUploadsOnlyBaselines) {
  problem = scattered_points(400, 64, 40);
  const Predictor predictor = plan({"cuda"});
  record = {};
  EXPECT_LT(error_of(predictor), tolerance);
  EXPECT_EQ(record.bytes_uploaded, problem.rows() * sizeof(Baseline));
  EXPECT_EQ(record.bytes_downloaded, problem.rows() * 64 * sizeof(std::complex<double>));
  EXPECT_EQ(record.most_busy_streams, 4);
}

TEST_F(Emulated, FewRowsAndChannelsStillFillTheGpu) {
  machine = {.multiprocessors = 8};
  for (const auto& [rows, channels] : {std::pair(100, 1), {9, 64}, {2, 1024}}) {
    problem = scattered_points(rows, channels, 2100);
    for (const auto& [method, resident] : {std::pair(Method::direct, 4), {Method::factored, 2}}) {
      SCOPED_TRACE(testing::Message() << to_string(method) << ", " << channels << " channels");
      const Predictor predictor = plan({"cuda", method});
      record = {};
      EXPECT_LT(error_of(predictor), 1e-5 * std::sqrt(2100));
      EXPECT_GE(record.most_tiles, machine.multiprocessors * resident);
    }
  }
}

TEST_F(Emulated, PinnedRowsSkipTheStagingBuffer) {
  const Buffer pinned = Buffer::pinned(0, problem.rows() * 64 * sizeof(std::complex<double>));
  const Predictor predictor = plan({"cuda"});
  // Without the waits only a copy that goes straight to the block can still come out right.
  machine.skips_event_waits = true;
  problem.uvw.resize(3);
  predictor.predict(block_of(problem, pinned.data<std::complex<double>>()));
  const auto* const first = pinned.data<std::complex<double>>();
  EXPECT_LT(largest_difference({first, first + 64}, predict(reference_variant(), problem, 0)),
            tolerance);
}

TEST_F(Emulated, ABlockOnTheGpuIsNeitherCopiedNorWaitedFor) {
  const Buffer uvw = Buffer::upload(1, problem.uvw);
  const Buffer samples = Buffer::on_gpu(1, problem.rows() * 64 * sizeof(std::complex<double>));
  const cuda::Stream stream(1);
  VisibilityBlock block = block_of(problem, samples.data<std::complex<double>>());
  block.uvw = View<const double, 2>(uvw.data<double>(), {problem.rows(), 3});
  block.cuda_stream = stream.handle();
  EXPECT_THAT(error_from([&] { plan({"cuda:0"}).predict(block); }), HasSubstr("data on cuda:1"));

  const Predictor predictor = plan({"cuda:0,1"});
  record = {};
  predictor.predict(block);
  EXPECT_GT(emulation::pending_work(), 0);
  stream.synchronize();
  EXPECT_EQ(record.bytes_uploaded + record.bytes_downloaded, 0);
  EXPECT_EQ(record.gpus_launched_on, 0b10);
}

TEST_F(Emulated, GpusShareABlockAndTheCallersGpuStaysCurrent) {
  machine.gpus = 3;
  const cuda::GpuGuard callers(1);
  const Predictor predictor = plan({"cuda:2,0"});
  EXPECT_EQ(predictor.device(), "cuda:0,2");
  record = {};
  EXPECT_LT(error_of(predictor), tolerance);
  EXPECT_EQ(record.gpus_launched_on, 0b101);
  int current = 0;
  cudaGetDevice(&current);
  EXPECT_EQ(current, 1);
}

TEST_F(Emulated, PlansShareStreamsAndBuffers) {
  const Predictor first = plan({"cuda"});
  const std::size_t one_plan = emulation::living_resources();
  const Predictor second = plan({"cuda"});
  EXPECT_EQ(emulation::living_resources(), one_plan + 2) << "the model and the correlations";
}

TEST_F(Emulated, AnyCallMayFailAndIsNamedAndLeavesNothingBehind) {
  problem = scattered_points(20, 64, 1);
  fail_each_call([&] { return error_of(plan({"cuda:1"})); });
}

TEST_F(Emulated, AutoTakesAGpuOnlyForAJobThatPays) {
  machine.multiprocessors = 132;
  EXPECT_EQ(plan({.expected_rows = 10'000}).device(), "cpu");
  EXPECT_EQ(record.calls, 0) << "a small job must not even start the driver";
  const Predictor predictor = plan({.expected_rows = huge});
  EXPECT_EQ(predictor.device(), "cuda:0");
  EXPECT_THAT(predictor.warnings(), IsEmpty());
  problem.model.components.resize(1);
  EXPECT_EQ(plan({.expected_rows = huge}).device(), "cpu") << "copying would outlast the sum";
}

TEST_F(Emulated, ProcessesOnOneMachineShareOutItsGpus) {
  machine.multiprocessors = 132;
  machine.gpus = 3;
  const auto device_at = [&](LocalRank local_rank, const char* device) {
    set_local_rank(local_rank);
    const std::string chosen = plan({.device = device, .expected_rows = huge}).device();
    set_local_rank({});
    return chosen;
  };
  EXPECT_EQ(device_at({1, 5}, "auto"), "cuda:1");
  EXPECT_EQ(device_at({5, 6}, "cuda"), "cuda:2");
  EXPECT_EQ(device_at({2, 4}, "cuda:1,2"), "cuda:1");
  EXPECT_EQ(device_at({0, 2}, "cuda:0,1,2"), "cuda:0,2");
  EXPECT_EQ(device_at({1, 2}, "cuda:0,1,2"), "cuda:1");
}

TEST_F(Emulated, AutoPassesOverAGpuThatMiscalculatesOrIsFull) {
  machine.multiprocessors = 132;
  machine.miscalculating_gpu = 0;
  EXPECT_EQ(plan({.expected_rows = huge}).device(), "cuda:1");
  EXPECT_EQ(refusal_of({"cuda:0,1"}), ErrorKind::device);

  const Buffer hog = Buffer::on_gpu(1, machine.gpu_bytes - 10'000);
  const Predictor predictor = plan({.expected_rows = huge});
  EXPECT_EQ(predictor.device(), "cpu");
  EXPECT_LT(error_of(predictor), tolerance);
  EXPECT_THAT(predictor.warnings(),
              ElementsAre(StartsWith("cuda:0: a sum with a known answer"),
                          AllOf(StartsWith("cuda:1: cudaMalloc"), HasSubstr("out of memory"))));
}

TEST_F(Emulated, AutoMentionsAnOldDriverButNotAMissingGpu) {
  for (const emulation::Machine& bare : {emulation::Machine{.gpus = 0}, {.driver_version = 0}}) {
    machine = bare;
    EXPECT_THAT(plan({.expected_rows = huge}).warnings(), IsEmpty());
    EXPECT_EQ(refusal_of({"cuda"}), ErrorKind::device);
    EXPECT_EQ(available_devices().size(), 1);
  }
  machine = {.driver_version = 12040};
  EXPECT_THAT(plan({.expected_rows = huge}).warnings(),
              ElementsAre(HasSubstr("is for CUDA 12.4, and this build needs 13.0")));
}

TEST_F(Emulated, BadDevicesAreRefused) {
  for (const char* device : {"cuda:", "cuda:0,", "cuda:,0", "cuda:-1", "cuda:0,0", "cuda:a",
                             "cuda0", "cuda:0 ", "cuda:99999999999"}) {
    EXPECT_EQ(refusal_of({device}), ErrorKind::usage) << device;
  }
  EXPECT_THAT(error_from([&] { plan({"cuda:0,2"}); }), HasSubstr("no cuda:2"));
  EXPECT_THAT(error_from([&] { plan({"cuda", Method::reference}); }), HasSubstr("only on the CPU"));
  EXPECT_EQ(available_devices().back().name, "cuda:1");
}

TEST_F(Emulated, TheBenchmarksBaselineComputesTheSameSum) {
  const Sources sources(problem.model, problem.observation);
  const auto plan_memo = [&](int gpu) { return bench::plan_memo_sum(sources, gpu); };
  Visibilities got(problem.rows() * 64);
  run(cuda::StreamedEngine(sources.planes, sources.sources.size(), {0}, plan_memo),
      block_of(problem, got.data()), Operation::predict);
  // Its phases are floats.
  EXPECT_LT(largest_difference(got, predict(reference_variant(), problem, 0)), 1e-2);
}

TEST_F(Emulated, AFileIsSubtractedWholeOrNotAtAll) {
  const ScratchFolder folder;
  const io::Paths model = {folder.write("model.cc", "1 0.1 0.2\n0.5 -0.1 0 0.001 0.001 0\n")};
  const auto input = io::simulate({.channels = 8, .hours = 0.1, .models = model},
                                  {.output = folder / "vis.h5", .compute = {"cpu"}})
                         .output;
  const io::FileOptions options = {.output = folder / "residual.h5", .compute = {"cuda:0,1"}};
  const io::Summary summary = io::subtract(input, model, options);
  EXPECT_EQ(summary.device, "cuda:0,1");
  EXPECT_LT(summary.rms_after.value(), 1e-5 * summary.rms_before.value());

  std::filesystem::remove(options.output);
  machine.failing_call = 2 * record.calls - 30;  // In the last few chunks.
  EXPECT_THAT(error_from([&] { io::subtract(input, model, options); }), HasSubstr("cuda:"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 2);
}

TEST_F(Emulated, TheFilePipelineGivesAutoTheJobsSizeAndPassesOnItsWarning) {
  machine.driver_version = 12040;
  const ScratchFolder folder;
  std::string points;
  for (int index = 0; index < 1000; ++index) points += "1 0.1 0.2\n";
  io::Simulation simulation = {
      .channels = 1, .hours = 0.01, .models = {folder.write("a.cc", points)}};
  const auto stop = [](const std::string& warning) { throw Error(ErrorKind::device, warning); };
  const auto outcome = [&] {
    return error_from([&] {
      io::simulate(simulation, {.output = folder / "vis.h5",
                                .force = true,
                                .compute = {.method = Method::direct},
                                .on_warning = stop});
    });
  };
  EXPECT_EQ(outcome(), "no error");
  simulation.channels = 256;
  simulation.hours = 4;
  EXPECT_THAT(outcome(), HasSubstr("no GPU is used"));
}

// Each of these breaks the real engine in one way, and expects the emulation to show it.
class EmulationCatches : public Emulated {};

TEST_F(EmulationCatches, EitherMissingBarrier) {
  for (const Method method : {Method::direct, Method::factored, Method::delay}) {
    if (method == Method::delay) problem = scattered_points(3, 64, 1100);  // Two batches.
    machine.skipped_barrier = -1;
    const Predictor predictor = plan({"cuda", method});
    ASSERT_LT(error_of(predictor), 1e-5 * std::sqrt(problem.model.components.size()));
    for (const int barrier : {0, 1}) {
      machine.skipped_barrier = barrier;
      EXPECT_GT(error_of(predictor), 0.1) << to_string(method) << barrier;
    }
  }
}

TEST_F(EmulationCatches, AStagingBufferReusedTooEarly) {
  problem = scattered_points(400, 64, 40);
  const Predictor predictor = plan({"cuda"});
  machine.skips_event_waits = true;
  EXPECT_GT(error_of(predictor), 0.1);
}

TEST_F(EmulationCatches, ACallersStreamThatIsNotJoined) {
  const Buffer uvw = Buffer::upload(0, problem.uvw);
  const Visibilities want = predict(reference_variant(), problem, 0);
  const auto worst_of_several_orders = [&] {
    double worst = 0;
    for (int order = 0; order < 6; ++order) {
      Visibilities got(want.size());
      const Buffer samples = Buffer::upload(0, got);
      const cuda::Stream stream(0);
      VisibilityBlock block = block_of(problem, samples.data<std::complex<double>>());
      block.uvw = View<const double, 2>(uvw.data<double>(), {problem.rows(), 3});
      block.cuda_stream = stream.handle();
      const Predictor predictor = plan({"cuda"});
      predictor.predict(block);
      stream.copy(got.data(), samples.data(), samples.bytes());
      stream.synchronize();
      worst = std::max(worst, largest_difference(got, want));
    }
    return worst;
  };
  EXPECT_LT(worst_of_several_orders(), tolerance);
  machine.skips_stream_waits = true;
  EXPECT_GT(worst_of_several_orders(), 0.1);
}

TEST_F(EmulationCatches, ARowOutOfRangeAndAHostThatTouchesTheGpu) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Buffer uvw = Buffer::upload(0, problem.uvw);
  const Buffer samples = Buffer::on_gpu(0, sizeof(std::complex<double>) * 99 * 64);
  const cuda::Stream stream(0);
  const auto predict_rows = [&](std::size_t rows) {
    plan({"cuda"}).predict(
        {.uvw = View<const double, 2>(uvw.data<double>(), {rows, 3}),
         .data = View<std::complex<double>, 3>(samples.data<std::complex<double>>(), {rows, 64, 1}),
         .cuda_stream = stream.handle()});
    stream.synchronize();
  };
  predict_rows(99);
  EXPECT_DEATH(predict_rows(100), "");
  EXPECT_DEATH(*samples.data<volatile double>() = 0, "");
}

__global__ void barrier_for_some(unsigned threads) {
  if (threadIdx.x < threads) __syncthreads();
}

TEST_F(EmulationCatches, ALaunchBeyondTheLimitsOrABarrierThatSomeThreadsMiss) {
  const cuda::Stream stream(0);
  const auto outcome = [&](const cuda::LaunchShape& grid) {
    return error_from([&] {
      cuda::launch("launch", barrier_for_some, grid, 32U, stream);
      stream.synchronize();
    });
  };
  EXPECT_EQ(outcome({2, 32, 48 << 10}), "no error");
  EXPECT_THAT(outcome({2, 33}), HasSubstr("launch failure"));
  for (const cuda::LaunchShape& grid :
       {cuda::LaunchShape{0, 32}, {{1, 65536}, 32}, {1, 1025}, {1, 32, 49 << 10}}) {
    EXPECT_THAT(outcome(grid), HasSubstr("invalid configuration"));
  }
}

TEST_F(EmulationCatches, MemoryThatWasNeverWritten) {
  const Buffer fresh = Buffer::on_gpu(0, sizeof(double));
  const cuda::Stream stream(0);
  double value = 0;
  stream.copy(&value, fresh.data(), sizeof(value));
  stream.synchronize();
  EXPECT_TRUE(std::isnan(value));
}

}  // namespace
}  // namespace skymodel::test
