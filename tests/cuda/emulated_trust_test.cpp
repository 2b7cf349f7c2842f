// What a GPU has to show before and while it is used, and what happens if it cannot.

#include <cstdio>

#include <cuda_runtime.h>
#include <unistd.h>

#include "commands/devices/gpu_record.hpp"
#include "commands/simulate/simulate.hpp"
#include "core/base/fail.hpp"
#include "cuda/cuda.hpp"
#include "engine/distributed.hpp"
#include "engine/gpu_trials.hpp"
#include "pipeline/files.hpp"
#include "tests/cuda/emulated.hpp"

namespace skymodel::test {
namespace {

TEST_F(Emulated, ARankTouchesOnlyItsOwnGpu) {
  for (const char* device : {"auto", "cuda", "cuda:0,1,2"}) {
    emulation::restart({.gpus = 3, .multiprocessors = 132});
    set_local_rank({1, 3});
    EXPECT_LT(error_of(plan({.device = device, .expected_rows = huge})), tolerance);
    EXPECT_EQ(machine.contexts, 0b010) << device;
  }
  // In exclusive mode, another job has this rank's GPU. The other ranks' are not for it to take.
  emulation::restart({.gpus = 3, .multiprocessors = 132, .taken_by_others = 0b010});
  const Predictor predictor = plan({.expected_rows = huge});
  set_local_rank({});
  EXPECT_EQ(predictor.device(), "cpu");
  EXPECT_THAT(predictor.warnings(), ElementsAre(AllOf(StartsWith("cuda:1"), HasSubstr("busy"))));
  EXPECT_EQ(machine.contexts, 0);
}

TEST_F(Emulated, AProcessAloneTakesTheFirstGpuThatOthersHaveLeft) {
  emulation::restart({.gpus = 3, .multiprocessors = 132, .taken_by_others = 0b001});
  const Predictor predictor = plan({.expected_rows = huge});
  EXPECT_EQ(predictor.device(), "cuda:1");
  EXPECT_LT(error_of(predictor), tolerance);
  EXPECT_EQ(machine.contexts, 0b010);
}

TEST_F(Emulated, APlansTrialsReachTheKernelsThatItLaunches) {
  machine = {};
  problem.observation.correlations = {Correlation::xx, Correlation::yy};
  problem.observation.frequencies.push_back(2e9);
  std::vector<Component>& components = problem.model.components;
  components[0].flux.q = 0.1;
  components[1].shape = {ShapeKind::gaussian, 1e-5, 1e-5};
  components[2].shape = {ShapeKind::disk, 1e-5, 1e-5};
  for (const Method method : {Method::direct, Method::factored, Method::delay}) {
    for (const double accuracy : {1e-4, 1e-9}) {
      record = {};
      const Predictor predictor = plan({"cuda", method, accuracy});
      const std::set<void*> tried = record.kernels;
      Visibilities got(problem.rows() * 65 * 2);
      predictor.predict(block_of(problem, got.data()));
      EXPECT_EQ(record.kernels, tried) << to_string(method) << " at " << accuracy;
    }
  }
}

TEST_F(Emulated, TrialsAndFftPlansAreMadeOnceForEachGpu) {
  machine = {};
  for (double& metres : problem.uvw) metres /= 100;
  for (const Method method : {Method::delay, Method::grid}) {
    const Options options = {
        .device = "cuda", .method = method, .typical_uvw = problem.typical_uvw()};
    const std::shared_ptr<void> ready = cuda::keep_gpus_ready();
    record = {};
    plan(options);
    EXPECT_GT(record.fft_plans_made, 0);
    EXPECT_GT(launches_of("StoreJob"), 0);
    record = {};
    const Predictor second = plan(options);
    EXPECT_EQ(record.fft_plans_made, 0);
    EXPECT_EQ(launches_of("StoreJob"), 0);
    EXPECT_LT(error_of(second), tolerance);
  }
}

/// The engine's kernels in this program, by the tag that the emulation gives their names. Addresses
/// count from one symbol that is known here.
std::map<std::uintptr_t, std::string> list_kernels() {
  const std::unique_ptr<FILE, int (*)(FILE*)> symbols(
      // NOLINTNEXTLINE(bugprone-command-processor): nothing in the command comes from outside.
      popen(fmt::format("nm /proc/{}/exe", getpid()).c_str(), "r"), pclose);
  std::map<std::uintptr_t, std::string> listed;
  std::uintptr_t offset = 0;
  for (std::vector<char> line(1 << 16);
       std::fgets(line.data(), 1 << 16, symbols.get()) != nullptr;) {
    const std::string_view text = line.data();
    const std::uintptr_t address = std::strtoull(line.data(), nullptr, 16);
    if (text.ends_with(" _Z16cudaGetLastErrorv\n"))
      offset = reinterpret_cast<std::uintptr_t>(&cudaGetLastError) - address;
    if (text.find(" _ZN8skymodel4cuda") != text.npos && text.find("B6kernel") != text.npos)
      listed.emplace(address, text);
  }
  std::map<std::uintptr_t, std::string> kernels;
  for (const auto& [address, name] : listed) kernels.emplace(address + offset, name);
  return kernels;
}

constexpr commands::BenchmarkSize tiny_benchmark = {8, 32, 40};

TEST_F(Emulated, TheCheckOfAGpuLaunchesEveryKernel) {
  machine = {.gpu_bytes = 64 << 20};
  const commands::GpuRecord found = commands::check_gpu(1, tiny_benchmark);
  EXPECT_THAT(found.failures, IsEmpty());
  EXPECT_EQ(found.trials_passed, all_trials().size());
  EXPECT_EQ(found.timings.size(), 3);
  auto not_launched = list_kernels();
  for (void* kernel : record.kernels)
    EXPECT_EQ(not_launched.erase(reinterpret_cast<std::uintptr_t>(kernel)), 1);
  EXPECT_THAT(not_launched, IsEmpty());
  EXPECT_EQ(machine.contexts, 0b10);
}

TEST_F(Emulated, TheCheckOfAGpuNamesWhatFailsOrCannotRun) {
  machine.has_cufft = false;
  machine.miscalculating_gpu = 0;
  const commands::GpuRecord found = commands::check_gpu(0, tiny_benchmark);
  EXPECT_THAT(found.failures, testing::Contains(StartsWith("direct, Gaussians, 2 planes, uneven")));
  EXPECT_THAT(found.failures, testing::Each(testing::Not(HasSubstr("1e-10"))));
  EXPECT_GT(found.trials_passed, 0);
  EXPECT_GT(found.trials_not_run, 0);
  EXPECT_THAT(found.timings, IsEmpty());
}

/// A job that is large enough for `auto` to take a GPU, and that goes wrong before the emulation
/// has had to do much of it.
class FailingGpu : public Emulated {
 protected:
  FailingGpu() {
    emulation::restart({.gpus = 1, .gpu_bytes = 64 << 20, .multiprocessors = 132});
    write_points(4000);
    options.on_warning = [this](const std::string& text) { heard.push_back(text); };
  }

  void write_points(int count) {
    std::string points;
    for (int index = 1; index <= count; ++index)
      points += fmt::format("1 {} {}\n", std::sin(index * index) / 4, std::cos(3 * index) / 4);
    model = {folder.write("model.cc", points)};
  }

  /// The GPU passes its trials, and has the fault once the work has started.
  void after_planning(const std::function<void()>& fault) {
    options.compute.progress = [=, done = false](double, double) mutable {
      if (!std::exchange(done, true)) fault();
    };
  }

  void simulate(io::SimulationFormat format) {
    input = folder / (format == io::SimulationFormat::uvh5 ? "vis.h5" : "vis.ms");
    io::simulate({.channels = 16, .hours = 4, .interval = 50, .models = model, .format = format},
                 {.output = input, .compute = {.device = "cpu", .threads = 1}});
  }

  std::ptrdiff_t files() const {
    return std::distance(std::filesystem::directory_iterator(folder.path()), {});
  }

  ScratchFolder folder;
  io::Paths model;
  std::filesystem::path input;
  io::FileOptions options = {.memory = 200 << 10,
                             .compute = {.method = Method::direct, .threads = 1}};
  std::vector<std::string> heard;
};

TEST_F(FailingGpu, ThatMiscalculatesIsReplacedByTheCpuUnderAuto) {
  simulate(io::SimulationFormat::uvh5);
  after_planning([] { machine.miscalculating_gpu = 0; });
  const io::Summary summary = io::subtract(input, model, options);
  EXPECT_EQ(summary.device, "cpu");
  EXPECT_LT(summary.rms_after.value(), 1e-5 * summary.rms_before.value());
  EXPECT_THAT(summary.warning_codes, ElementsAre("gpu-unused"));
  EXPECT_THAT(heard, ElementsAre(AllOf(StartsWith("cuda:0: a sample"), HasSubstr("on the CPU"))));
  EXPECT_EQ(files(), 3);
}

TEST_F(FailingGpu, ThatMiscalculatesStopsANamedDeviceOrAStrictRun) {
  simulate(io::SimulationFormat::uvh5);
  for (const bool strict : {false, true}) {
    machine.miscalculating_gpu = -1;
    after_planning([] { machine.miscalculating_gpu = 0; });
    options.strict = strict;
    options.compute.device = strict ? "auto" : "cuda";
    EXPECT_THAT(error_from([&] { io::subtract(input, model, options); }),
                HasSubstr(strict ? "--allow gpu-unused" : "differs from the reference"));
    EXPECT_EQ(files(), 2);
  }
}

TEST_F(FailingGpu, ThatFailsACallIsReplacedInAMeasurementSetToo) {
  if (!SKYMODEL_HAS_CASACORE) GTEST_SKIP() << "this build has no casacore";
  simulate(io::SimulationFormat::measurement_set);
  after_planning([] { machine.crashed = true; });
  options.in_place = true;
  const io::Summary summary = io::subtract(input, model, options);
  EXPECT_EQ(summary.device, "cpu");
  EXPECT_LT(summary.rms_after.value(), 1e-5 * summary.rms_before.value());
  EXPECT_THAT(heard, testing::Contains(AllOf(HasSubstr("failed"), HasSubstr("on the CPU"))));
}

TEST_F(FailingGpu, ThatFailsALaterPlanIsReplaced) {
  simulate(io::SimulationFormat::uvh5);
  // Below such a horizon, each time has a plan for the components that it sees.
  options.horizon = 88;
  options.memory = 64 << 20;
  std::optional<Buffer> hog;
  after_planning([&] { hog = Buffer::on_gpu(0, cuda::free_bytes(0)); });
  const io::Summary summary = io::predict(input, model, options);
  EXPECT_EQ(summary.device, "cpu");
  EXPECT_THAT(summary.warnings, testing::Contains(HasSubstr("cuda:0: cudaMalloc")));
}

TEST_F(FailingGpu, ThatCannotPinItsBlocksStillDoesTheJob) {
  write_points(1);
  simulate(io::SimulationFormat::uvh5);
  options = {.compute = {.device = "cuda", .threads = 1}, .explain = true};
  const std::shared_ptr<void> ready = cuda::keep_gpus_ready();
  io::subtract(input, model, options);  // The streams have their own buffers from now on.
  machine.can_pin = false;
  options.explain = false;
  const io::Summary summary = io::subtract(input, model, options);
  EXPECT_EQ(summary.device, "cuda:0");
  EXPECT_LT(summary.rms_after.value(), 1e-5 * summary.rms_before.value());
}

TEST_F(FailingGpu, IsNotBlamedForWhatACallbackThrows) {
  simulate(io::SimulationFormat::uvh5);
  after_planning([] { throw Error(ErrorKind::usage, "cancelled"); });
  EXPECT_EQ(error_from([&] { io::subtract(input, model, options); }), "cancelled");
}

/// The root of two, which gets only the first rows.
class RootOfTwo : public io::Ranks {
 public:
  int size() const override { return 2; }
  std::unique_ptr<io::BlockSink> start_copy(io::VisibilityFile& file,
                                            const io::Destination& destination,
                                            const io::OutputRequest& job,
                                            std::size_t memory) override {
    file.share(memory);
    file.read_only({{0, 2000}});
    return file.start_copy(destination, job.history, memory);
  }
  void abort() override { aborted = true; }

  bool aborted = false;
};

TEST_F(FailingGpu, OfOneRankMakesAllStartAgainTogether) {
  write_points(9000);
  simulate(io::SimulationFormat::uvh5);
  after_planning([] { machine.miscalculating_gpu = 0; });
  RootOfTwo ranks;
  const io::Summary summary = io::apply(Operation::subtract, input, model, options, ranks).summary;
  EXPECT_FALSE(ranks.aborted);
  EXPECT_EQ(summary.device, "cpu");
  EXPECT_LT(summary.rms_after.value(), 1e-5 * summary.rms_before.value());
  EXPECT_THAT(heard, ElementsAre(StartsWith("rank 0: cuda:0: a sample")));
}

}  // namespace
}  // namespace skymodel::test
