#include "tests/compute/engines.hpp"

#include "cpu/reference.hpp"

namespace skymodel::test {

std::vector<std::array<double, 3>> Problem::typical_uvw() const {
  std::vector<std::array<double, 3>> all(rows());
  for (std::size_t index = 0; index < uvw.size(); ++index) all[index / 3][index % 3] = uvw[index];
  return all;
}

Variant reference_variant() {
  return {"reference", [](const Problem& problem, double) {
            return std::make_unique<cpu::Reference>(problem.model, problem.observation,
                                                    problem.smearing);
          }};
}

std::unique_ptr<const Engine> engine_of(PlannedModel model) {
  struct Adapter : Engine {
    void apply(const VisibilityBlock& block, Operation operation,
               Progress& progress) const override {
      planned.run(block, operation, progress);
    }
    std::string device() const override { return planned.device; }

    PlannedModel planned;
  };
  auto adapter = std::make_unique<Adapter>();
  adapter->planned = std::move(model);
  return adapter;
}

void EngineTest::TearDown() {
  if (!GetParam().has_run) return;
  EXPECT_TRUE(GetParam().has_run() || may_fall_back_ || IsSkipped()) << "the method never ran";
}

void EngineTest::SetUp() {
  if (GetParam().has_run) GetParam().has_run();
  if (const std::string why_unavailable = GetParam().why_unavailable(); !why_unavailable.empty()) {
    GTEST_SKIP() << why_unavailable;
  }
}

void DeviceTest::SetUp() {
  if (const std::string why_unavailable = fast_variants().front().why_unavailable();
      !why_unavailable.empty()) {
    GTEST_SKIP() << why_unavailable;
  }
}

std::string variant_name(const testing::TestParamInfo<Variant>& info) {
  return info.param.name;
}

void PrintTo(const Variant& variant, std::ostream* out) {
  *out << variant.name;
}

void run(const Engine& engine, const VisibilityBlock& block, Operation operation) {
  Progress progress;
  engine.apply(block, operation, progress);
}

VisibilityBlock block_of(const Problem& problem) {
  VisibilityBlock block = {.uvw = View<const double, 2>(problem.uvw.data(), {problem.rows(), 3})};
  if (problem.smearing.time) block.intervals = {problem.intervals.data(), {problem.rows()}};
  if (!problem.times.empty()) block.times = {problem.times.data(), {problem.rows()}};
  if (!problem.antennas.empty()) {
    block.antenna1 = {&problem.antennas[0], {problem.rows()}, {2 * sizeof(std::int32_t)}};
    block.antenna2 = {&problem.antennas[1], {problem.rows()}, {2 * sizeof(std::int32_t)}};
  }
  return block;
}

Visibilities predict(const Engine& engine, const Problem& problem) {
  const std::size_t channels = problem.observation.frequencies.size();
  const std::size_t correlations = problem.observation.correlations.size();
  // NaN shows up a sample that was missed, or read before it was written.
  Visibilities result(problem.rows() * channels * correlations, {NAN, NAN});
  VisibilityBlock block = block_of(problem);
  block.data =
      View<std::complex<double>, 3>(result.data(), {problem.rows(), channels, correlations});
  run(engine, block, Operation::predict);
  return result;
}

Visibilities predict(const Variant& variant, const Problem& problem, double accuracy) {
  return predict(*variant.make(problem, accuracy), problem);
}

void expect_contract(const Variant& variant, const Problem& problem, double accuracy,
                     double rounding) {
  const Visibilities got = predict(variant, problem, accuracy);
  const cpu::Reference reference(problem.model, problem.observation, problem.smearing);
  const Visibilities want = predict(reference, problem);
  const std::size_t channels = problem.observation.frequencies.size();
  const std::size_t correlations = problem.observation.correlations.size();

  struct Powers {
    double error = 0;
    double visibility = 0;
    double flux = 0;

    double scale() const { return std::sqrt(std::max(visibility, flux)); }
  } all;
  std::vector<Powers> of_channels(channels);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    Powers& here = of_channels[channel];
    double flux = 0;
    for (std::size_t row = 0; row < problem.rows(); ++row) {
      if (row == 0 || !problem.observation.jones.empty()) {
        flux = reference.flux_power(problem.observation.frequencies[channel],
                                    baseline_of(block_of(problem), row),
                                    problem.times.empty() ? 0 : problem.times[row]);
      }
      here.flux += flux * static_cast<double>(correlations);
      for (std::size_t correlation = 0; correlation < correlations; ++correlation) {
        const std::size_t index = (row * channels + channel) * correlations + correlation;
        here.error += std::norm(got[index] - want[index]);
        here.visibility += std::norm(want[index]);
      }
    }
    all = {all.error + here.error, all.visibility + here.visibility, all.flux + here.flux};
  }
  // A channel on a beam's null has no scale of its own.
  const double least = problem.observation.jones.empty()
                           ? 0
                           : std::sqrt(std::min(of_channels.front().flux, of_channels.back().flux));
  for (std::size_t channel = 0; channel < channels; ++channel) {
    const Powers& here = of_channels[channel];
    ASSERT_LE(std::sqrt(here.error), 3 * (accuracy + rounding) * std::max(here.scale(), least))
        << "channel " << channel << " at accuracy " << accuracy;
  }
  EXPECT_LE(std::sqrt(all.error), (accuracy + rounding) * all.scale()) << "accuracy " << accuracy;
}

}  // namespace skymodel::test
