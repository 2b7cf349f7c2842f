// What the CUDA engine must do beyond the tests of every engine, on real GPUs and emulated ones.

#include <algorithm>
#include <thread>

#include <gmock/gmock.h>

#include "cuda/cuda.hpp"
#include "cuda/methods.hpp"
#include "skymodel/predictor.hpp"
#include "tests/cuda/problems.hpp"
#include "tests/support/files.hpp"

namespace skymodel::test {
namespace {

using cuda::Buffer;
using cuda::tightest_in_float;
using testing::HasSubstr;
using enum Correlation;

/// The shared tests mostly have uneven channels, and accuracies that take the double kernel.
class FloatKernels : public EngineTest {
 protected:
  static void expect_accurate(const Problem& problem) {
    expect_contract(GetParam(), problem, tightest_in_float);
  }
};

void add_shapes_spectra_and_polarisation(SkyModel& model) {
  for (std::size_t index = 0; index < model.components.size(); ++index) {
    Component& component = model.components[index];
    component.flux = {component.flux.i, 0.3 * std::sin(index), 0.2 * std::cos(index), 0.1};
    if (index % 2 == 0) component.shape = {ShapeKind::gaussian, 4e-5, 1e-5, std::sin(index)};
    if (index % 5 == 1) component.spectrum = {SpectralLaw::logarithmic, 1e9, {-0.7, 2}};
    if (index % 5 == 2) component.spectrum = {SpectralLaw::polynomial, 1e9, {3, -1}};
  }
}

TEST_P(FloatKernels, StepThroughEvenChannelsInTilesOfEveryShape) {
  const std::vector<std::vector<Correlation>> one_to_four_planes = {
      {i}, {xx, yy}, {q, u, i}, {rr, rl, lr, ll}};
  for (const auto& [rows, channels] :
       {std::pair(1, 1), {131, 2}, {70, 9}, {33, 31}, {17, 65}, {2, 203}}) {
    for (const auto& correlations : one_to_four_planes) {
      SCOPED_TRACE(testing::Message() << rows << " x " << channels << " x " << correlations.size());
      Problem problem = scattered_points(rows, channels, 83);
      add_shapes_spectra_and_polarisation(problem.model);
      problem.observation.correlations = correlations;
      if (correlations.size() == 2) std::ranges::reverse(problem.observation.frequencies);
      expect_accurate(problem);
    }
  }
}

TEST_P(FloatKernels, KeepVlbiPhasesInEvenAndNearlyEvenChannels) {
  allow_fallback({Method::grid});  // It would not fit in the memory.
  Problem problem = scattered_points(9, 130, 5);
  for (double& metres : problem.uvw) metres *= 2e4;
  expect_accurate(problem);
  problem.observation.frequencies[70] += 0.01;  // Worth 2e-4 radians.
  expect_accurate(problem);
}

TEST_P(FloatKernels, TakeSpectraInSeveralPasses) {
  allow_fallback({Method::grid});  // It would not fit in the memory.
  Problem problem = scattered_points(1, 70, 4500);
  for (Component& each : problem.model.components) {
    each.spectrum = {SpectralLaw::logarithmic, 1e9, {100 * each.position.l}};
  }
  expect_accurate(problem);
}

TEST_P(FloatKernels, KeepAChannelWhereTheSpectrumAllButVanishes) {
  Problem problem = scattered_points(3, 20, 1);
  const double frequency = problem.observation.frequencies[13];
  problem.model.components[0].flux = {1};
  problem.model.components[0].spectrum = {SpectralLaw::polynomial, frequency / 2, {-0.999999}};
  expect_accurate(problem);
}

/// Any rounding that the dither misses adds up in step here, and breaks the contract.
TEST_P(FloatKernels, KeepTheContractWhenNearlyCoincidingComponentsCancel) {
  const Shape wide = {ShapeKind::gaussian, 3e-5, 2e-5};
  const Shape wider = {ShapeKind::gaussian, 3.0000003e-5, 2e-5};
  const auto expect_to_cancel = [](Problem problem, std::size_t count, const Shape& first,
                                   const Shape& second) {
    SCOPED_TRACE(testing::Message() << count << " of size " << first.major);
    auto& components = problem.model.components;
    components.resize(count, {.position = {0.003, 0.002}, .flux = {0.1}, .shape = first});
    components.resize(count + count / 2,
                      {.position = {0.003, 0.002 + 1e-11}, .flux = {-0.2}, .shape = second});
    expect_accurate(problem);
  };
  Problem even = scattered_points(16, 3, 0);
  Problem uneven = even;
  uneven.observation.frequencies[1] = 1.4e9;
  for (const Problem& problem : {even, uneven}) {
    expect_to_cancel(problem, 32, {}, {});
    expect_to_cancel(problem, 32, wide, wider);
  }
  expect_to_cancel({{}, {{}, {1e9, 1.4e9}}, scattered_points(3, 0, 0).uvw}, 160'000, {}, {});
  // A bias in exp2f would survive the dither, and show here.
  expect_to_cancel({{}, {{}, {1.4e9}}, scattered_points(3, 0, 0).uvw}, 60'000, {},
                   {ShapeKind::gaussian, 1e-9, 1e-9});
  // On this row the two widths round to float in opposite directions.
  expect_to_cancel({{}, {{}, {1.4e9}}, {0, 3934, 0}}, 250'000, wide, wider);
}

class Streams : public EngineTest {
 protected:
  static constexpr std::size_t rows = 150;
  static constexpr std::size_t channels = 70;

  Streams() {
    problem.observation.correlations = {xx, yy};
    shorten_every_other_row();
  }

  /// So that a grid takes some of the rows, and leaves some.
  void shorten_every_other_row() {
    for (std::size_t index = 0; index < problem.uvw.size(); ++index) {
      if (index / 3 % 2 == 1) problem.uvw[index] /= 100;
    }
  }

  std::unique_ptr<const Engine> plan(const Variant& variant = GetParam()) const {
    return variant.make(problem, 1e-5);
  }

  /// Data that differ everywhere, with the reference's operation applied if there is one.
  Visibilities data_after(std::optional<Operation> operation = {}) const {
    Visibilities data(rows * channels * 2);
    for (std::size_t index = 0; index < data.size(); ++index)
      data[index] = std::polar(2.0, 1.0 * static_cast<double>(index));
    if (operation) run(*plan(reference_variant()), block_of(problem, data.data()), *operation);
    return data;
  }

  Problem problem = scattered_points(rows, channels, 3);
};

TEST_P(Streams, ChangeOnlyTheBlockInAnyLayoutAndMemory) {
  using Sample = std::complex<float>;
  using Block = View<Sample, 3>;
  constexpr std::ptrdiff_t size = sizeof(Sample);
  constexpr std::ptrdiff_t row = size * 2 * channels;
  constexpr std::size_t count = rows * channels * 2;
  struct Layout {
    std::size_t first;
    std::size_t channels;
    Block::Strides strides;
  };
  problem.uvw[3 * 77 + 2] = NAN;
  const auto engine = plan();
  const auto reference = plan(reference_variant());
  const Buffer pinned = Buffer::pinned(0, count * size);
  std::vector<Sample> pageable(count);

  for (const Layout& layout : {Layout{0, channels, {row, 2 * size, size}},
                               {4, channels - 3, {row, 2 * size, size}},
                               {0, 1, {row, 0, size}},
                               {count - 2 * channels, channels, {-row, 2 * size, size}},
                               {0, channels, {size, rows * size, rows * channels * size}}}) {
    for (const Operation operation : {Operation::predict, Operation::subtract}) {
      const auto result = [&](const Engine& by, Sample* memory) {
        std::ranges::transform(data_after(), memory, [](auto value) { return Sample(value); });
        run(by,
            {.uvw = block_of(problem, nullptr).uvw,
             .data = Block(memory + layout.first, {rows, layout.channels, 2}, layout.strides),
             .first_channel = channels - layout.channels},
            operation);
        return Visibilities(memory, memory + count);
      };
      const Visibilities want = result(*reference, pageable.data());
      EXPECT_LT(largest_difference(result(*engine, pageable.data()), want), 1e-5) << layout.first;
      EXPECT_LT(largest_difference(result(*engine, pinned.data<Sample>()), want), 1e-5)
          << layout.first;
    }
  }
}

TEST_P(Streams, WorkOnTheGpuInTheOrderOfTheCallersStream) {
  std::vector<float> kilometres;
  problem.uvw[3 * 77 + 1] = INFINITY;
  for (double& metres : problem.uvw) {
    metres = 1000.0 * kilometres.emplace_back(static_cast<float>(metres / 1000));
  }
  Visibilities data = data_after();
  const Buffer host = Buffer::pinned(0, data.size() * sizeof(data[0]));
  const Buffer samples = Buffer::on_gpu(0, host.bytes());
  const Buffer uvw = Buffer::upload(0, kilometres);
  const cuda::Stream stream(0);
  VisibilityBlock block = block_of(problem, samples.data<std::complex<double>>());
  block.uvw = View<const float, 2>(uvw.data<float>(), {rows, 3});
  block.uvw_to_metres = 1000;
  block.cuda_stream = stream.handle();

  std::ranges::copy(data, host.data<std::complex<double>>());
  {
    const auto engine = plan();
    stream.copy(samples.data(), host.data(), host.bytes());
    for (const Operation each : {Operation::add, Operation::subtract, Operation::subtract}) {
      run(*engine, block, each);
    }
    stream.copy(host.data(), samples.data(), host.bytes());
  }  // The plan may go before its work is done.
  stream.synchronize();
  std::copy_n(host.data<std::complex<double>>(), data.size(), data.begin());
  EXPECT_LT(largest_difference(data, data_after(Operation::subtract)), 1e-5);
}

TEST_P(Streams, ReachRowsMoreThanFourGibibytesApart) {
  constexpr std::ptrdiff_t stride = (std::ptrdiff_t{1} << 32) + 16;
  if (cuda::free_bytes(0) < 5 * stride / 4) GTEST_SKIP() << "the GPU is too small";
  problem = scattered_points(2, 1, 3);
  shorten_every_other_row();
  const Buffer samples = Buffer::on_gpu(0, stride + 16);
  const Buffer uvw = Buffer::upload(0, problem.uvw);
  const cuda::Stream stream(0);
  run(*plan(),
      {.uvw = View<const double, 2>(uvw.data<double>(), {2, 3}),
       .data = View<std::complex<double>, 3>(samples.data<std::complex<double>>(), {2, 1, 1},
                                             {stride, 16, 16}),
       .cuda_stream = stream.handle()},
      Operation::predict);
  Visibilities got(2);
  stream.copy(&got[0], samples.data(), 16);
  stream.copy(&got[1], samples.data() + stride, 16);
  stream.synchronize();
  EXPECT_LT(largest_difference(got, predict(reference_variant(), problem, 0)), 1e-5);
}

TEST_P(Streams, RefuseABlockThatIsNotWhereItSaysOrIsMisaligned) {
  Visibilities data = data_after();
  VisibilityBlock block = block_of(problem, data.data());
  block.cuda_stream = nullptr;
  const auto error_on = [&](const char* device) {
    return error_from([&] { Predictor(problem.model, problem.observation, {device}).add(block); });
  };
  EXPECT_THAT(error_on("cuda"), HasSubstr("its uvw are on the host"));
  EXPECT_THAT(error_on("cpu"), HasSubstr("the plan is for the CPU"));

  const Buffer uvw = Buffer::upload(0, problem.uvw);
  const Buffer samples = Buffer::upload(0, data);
  block.data = block_of(problem, samples.data<std::complex<double>>()).data;
  block.uvw = View<const double, 2>(uvw.data<double>(), {rows, 3}, {20, 8});
  EXPECT_THAT(error_on("cuda"), HasSubstr("multiples of 8"));
}

TEST_P(Streams, ServeSeveralThreadsAndPlansWithTheSameBits) {
  const std::array engines = {plan(), plan()};
  std::vector<Visibilities> data(4, data_after());
  {
    std::vector<std::jthread> threads;
    threads.reserve(data.size());
    for (std::size_t index = 0; index < data.size(); ++index) {
      threads.emplace_back([&, index] {
        run(*engines[index % 2], block_of(problem, data[index].data()), Operation::subtract);
      });
    }
  }
  EXPECT_LT(largest_difference(data[0], data_after(Operation::subtract)), 1e-5);
  for (const Visibilities& each : data) EXPECT_TRUE(each == data[0]);
}

TEST_P(Streams, StopWhenCancelledAndWorkAfterwards) {
  const Problem large = scattered_points(20'000, 64, 1);
  const auto engine = GetParam().make(large, 1e-5);
  const Progress::Callback cancel = [](double done, double) {
    throw std::domain_error(std::to_string(done));
  };
  Progress progress(cancel, 1);
  Visibilities data(large.rows() * 64);
  engine->apply(block_of(large, data.data()), Operation::add, progress);
  EXPECT_THROW(progress.rethrow_if_cancelled(), std::domain_error);
  EXPECT_NE(data.front(), 0.0) << "progress is first reported when a chunk is done";
  EXPECT_EQ(data.back(), 0.0);
  expect_contract(GetParam(), problem, 1e-5);  // On the same streams.
}

TEST_P(Streams, AreWhatThePredictorUsesForCuda) {
  for (const double accuracy : {1e-2, tightest_in_float, 1e-11}) {
    const Predictor predictor(problem.model, problem.observation,
                              {.device = "cuda", .accuracy = accuracy});
    EXPECT_EQ(predictor.device(), "cuda:0");
    EXPECT_EQ(predictor.method(), Method::direct);
    Visibilities data = data_after();
    predictor.subtract(block_of(problem, data.data()));
    EXPECT_LT(largest_difference(data, data_after(Operation::subtract)), accuracy);
  }
}

TEST(TheManual, SubtractsOnTheGpu) {
  if (cuda::inventory().gpus == 0) GTEST_SKIP() << "there is no GPU";
  constexpr std::size_t rows = 1;
  constexpr std::size_t channels = 1;
  const SkyModel model = {{{.position = {.l = 0.001}, .flux = {3}}}};
  const Observation observation = {.frequencies = {299792458},
                                   .correlations = {Correlation::xx, Correlation::yy}};
  std::vector<std::complex<float>> data(2);
  const Buffer uvw = Buffer::upload(0, std::vector<double>{250, 0, 0});
  const Buffer samples = Buffer::upload(0, data);
  const cuda::Stream own(0);
  const auto* const uvw_on_gpu = uvw.data<double>();
  auto* const data_on_gpu = samples.data<std::complex<float>>();
  void* const stream = own.handle();

  const Predictor predictor(model, observation, {.device = "cuda"});
  predictor.subtract({.uvw = View<const double, 2>(uvw_on_gpu, {rows, 3}),
                      .data = View<std::complex<float>, 3>(data_on_gpu, {rows, channels, 2}),
                      .cuda_stream = stream});

  own.copy(data.data(), data_on_gpu, samples.bytes());
  own.synchronize();
  EXPECT_LT(std::abs(data.back() - std::complex<float>(0, -3)), 1e-5);
}

INSTANTIATE_TEST_SUITE_P(Cuda, FloatKernels, testing::ValuesIn(fast_variants()), variant_name);
INSTANTIATE_TEST_SUITE_P(Cuda, Streams, testing::ValuesIn(fast_variants()), variant_name);

}  // namespace
}  // namespace skymodel::test
