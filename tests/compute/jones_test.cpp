#include "core/base/units.hpp"
#include "cuda/cuda.hpp"
#include "tests/compute/jones_problems.hpp"
#include "tests/compute/random.hpp"

namespace skymodel::test {
namespace {

Options jones_options(const Problem& problem, double accuracy, Method method) {
  return {.device = tested_device,
          .method = method,
          .accuracy = accuracy,
          .threads = 2,
          .time_smearing = problem.smearing.time,
          .bandwidth_smearing = problem.smearing.bandwidth,
          .typical_uvw = problem.typical_uvw()};
}

Variant planned_with(Method method, std::size_t memory = Options().memory) {
  return {"", [=](const Problem& problem, double accuracy) {
            Options options = jones_options(problem, accuracy, method);
            options.memory = memory;
            return engine_of(plan_model(problem.model, problem.observation, options));
          }};
}

/// The same numbers for every direction and frequency.
class FixedMatrices : public JonesTerm {
 public:
  using Matrix = std::array<std::complex<double>, 4>;

  FixedMatrices(std::vector<Matrix> of_antennas, bool circular)
      : matrices_(std::move(of_antennas)), circular_(circular) {}

  Properties properties() const override {
    return {.constant_in_time = true, .circular = circular_};
  }

  void evaluate(const Request& request, const Table& table) const override {
    for (std::size_t index = 0; index < table.shape[0] * table.shape[1] * 4 * table.shape[3];
         ++index) {
      const std::size_t element = index / table.shape[3];
      table.data[index] = matrices_.at(request.antennas[element / 4 / table.shape[1]])[element % 4];
    }
  }

 private:
  std::vector<Matrix> matrices_;
  bool circular_;
};

class WithJones : public DeviceTest {
  /// Or a GPU would repeat its trials for every plan.
  std::shared_ptr<void> ready_ = cuda::keep_gpus_ready();
};

TEST_F(WithJones, MultiplyTheBrightnessFromBothSides) {
  using enum Correlation;
  constexpr std::complex<double> j(0, 1);
  for (const bool circular : {false, true}) {
    // The brightness is [[7, 2 + i], [2 - i, 1]] for both kinds of feed, and the phase is i.
    Problem problem = {
        .model = {{{{0.001, 0}, circular ? Stokes{4, 2, 1, 3} : Stokes{4, 3, 2, 1}}}},
        .observation = {Direction{}, {speed_of_light}},
        .uvw = {250, 0, 0},
        .antennas = {1, 0}};
    problem.observation.correlations =
        circular ? std::vector{rr, rl, lr, ll} : std::vector{xx, xy, yx, yy};
    problem.observation.antennas.resize(2);
    problem.observation.jones = {std::make_shared<FixedMatrices>(
        std::vector<FixedMatrices::Matrix>{{1, j, 0, 2}, {0, 1, j, 0}}, circular)};
    const Visibilities want = {j * (2.0 - 2.0 * j), j * 2.0, j * (2.0 + 8.0 * j),
                               j * (4.0 * j - 2.0)};
    for (const Variant& variant : {reference_variant(), planned_with(Method::automatic)}) {
      const Visibilities got = predict(variant, problem, 1e-10);
      for (std::size_t at = 0; at < 4; ++at) EXPECT_LT(std::abs(got[at] - want[at]), 1e-9) << at;
    }
  }
}

TEST_F(WithJones, KeepTheContractOnRandomProblems) {
  for (unsigned seed = 0; seed < seed_count(on_a_gpu() ? 16 : 80); ++seed) {
    SCOPED_TRACE(seed);
    const double accuracy = Random(seed).one_of({1e-3, 1e-5, 1e-5, 1e-8});
    expect_contract(planned_with(Method::automatic), random_jones_problem(seed), accuracy, 1e-10);
  }
}

TEST_F(WithJones, ActOnShapeletsAndOnALineOneChannelWide) {
  for (const bool shared : {false, true}) {
    Problem problem = under_beam({{.scalar = shared, .same_for_all_antennas = shared}}, 60, 6);
    add_field(problem, 300, 0.02);
    std::vector<Component>& sky = problem.model.components;
    sky[3].flux = {20, 5, -3, 1};
    sky[3].spectrum.polarised_terms =
        std::make_shared<Spectrum::PolarisedTerms>(Spectrum::PolarisedTerms{{{2}, {}, {-1}}});
    sky[3].shape = {ShapeKind::shapelet, 0.01, 0.005, 0.4, true};
    sky[3].shape.terms = std::make_shared<std::vector<ShapeletTerm>>(
        std::vector<ShapeletTerm>{{0, 0, 0.5}, {1, 2, 0.3}, {3, 1, -0.2}});
    sky[7].spectrum = {.law = SpectralLaw::list};
    sky[7].spectrum.list =
        std::make_shared<FluxList>(FluxList{{1e8, 142.2e6, 142.3e6, 142.4e6, 2e8},
                                            {{1}, {1}, {50, 9}, {1}, {1}},
                                            Interpolation::linear});
    for (const Method method : {Method::automatic, Method::delay})
      expect_contract(planned_with(method), problem, 1e-5, 1e-10);
  }
}

TEST_F(WithJones, ServeAFaintClusterInASidelobeBesideABrightSource) {
  for (const bool same : {false, true}) {
    Problem problem = under_beam({{true, same, same}, {}, 15}, 64, 4);
    add_field(problem, 1500, 1e-6, 1e-4);
    for (Component& each : problem.model.components) each.position.l += 0.6;
    problem.model.components.push_back({{}, {100}});
    expect_contract(planned_with(Method::delay), problem, 1e-5);
  }
}

TEST_F(WithJones, ServeManyEqualSourcesInOnePlace) {
  Problem problem = under_beam({{.scalar = true}}, 8, 2);
  problem.model.components.assign(12000, {{0.01, 0.002}, {0.37}});
  for (const Method method : {Method::direct, Method::delay})
    expect_contract(planned_with(method), problem, 4e-6);
}

TEST_F(WithJones, ReachTheGridIfAllAntennasShareThem) {
  for (const bool constant : {false, true}) {
    Problem problem = under_beam({{false, true, constant}}, 16);
    add_field(problem, 40, 0.02);
    const Options options = jones_options(problem, 1e-5, Method::grid);
    EXPECT_EQ(plan_model(problem.model, problem.observation, options).method, Method::grid);
    expect_contract(planned_with(Method::grid), problem, 1e-5);
  }
  const Problem unlike = under_beam({}, 16);
  EXPECT_THROW(planned_with(Method::grid).make(unlike, 1e-5), Error);
}

TEST_F(WithJones, ActOnEveryPixel) {
  Random random(3);
  Image image = {.width = 12,
                 .height = 10,
                 .corner = {-0.01, -0.02, Direction{0.01, 0}},
                 .step_x = {2e-3, 0},
                 .step_y = {0, 3e-3},
                 .reference_frequency = 1.4e8,
                 .frequency_scale = 1e8,
                 .band_end = 141.25e6};
  for (const std::size_t parameter : {0, 0, 2}) {
    std::vector<float> pixels(120);
    for (float& pixel : pixels) pixel = static_cast<float>(std::max(random.within(1), 0.0));
    image.coefficients.at(parameter).push_back(std::make_shared<std::vector<float>>(pixels));
  }
  for (const bool constant : {false, true}) {
    Problem problem = under_beam({{false, true, constant}}, 16);
    problem.model.images = {image};
    for (const double accuracy : {1e-4, 1e-8})
      expect_contract(planned_with(Method::grid), problem, accuracy);
    problem.observation.jones = {std::make_shared<RingBeam>(RingBeam::Design{})};
    expect_contract(planned_with(Method::automatic), problem, 1e-5);
  }
}

TEST_F(WithJones, FitInLittleMemory) {
  for (const bool same : {false, true}) {
    Problem problem = under_beam({{false, same, same}}, 32);
    add_field(problem, 200, 0.02);
    expect_contract(planned_with(Method::automatic, 8 << 10), problem, 1e-5);
  }
}

/// Predicts, subtracts or adds through a Predictor, in float.
std::vector<std::complex<float>> apply_in_float(const Problem& problem, const Options& options,
                                                Operation operation) {
  const std::size_t channels = problem.observation.frequencies.size();
  std::vector<std::complex<float>> data(problem.rows() * channels * 4, {1, 0});
  VisibilityBlock block = block_of(problem);
  block.data = View<std::complex<float>, 3>(data.data(), {problem.rows(), channels, 4});
  const Predictor predictor(problem.model, problem.observation, options);
  operation == Operation::predict ? predictor.predict(block) : predictor.subtract(block);
  return data;
}

TEST_F(WithJones, GiveTheSameBitsOnAnyThreadsAndRealAutocorrelations) {
  for (const bool same : {false, true}) {
    Problem problem = under_beam({{false, same, same}}, 32, 60);
    std::fill_n(problem.uvw.begin(), 3, 0);
    add_field(problem, 700, 0.1);
    Options options = jones_options(problem, 1e-5, Method::automatic);
    const auto model = apply_in_float(problem, options, Operation::predict);
    const auto residual = apply_in_float(problem, options, Operation::subtract);
    options.threads = 1;
    EXPECT_EQ(apply_in_float(problem, options, Operation::predict), model);
    EXPECT_EQ(model[0].imag(), 0);
    EXPECT_EQ(model[3].imag(), 0);
    for (std::size_t at = 0; at < model.size(); ++at)
      ASSERT_LT(std::abs(residual[at] + model[at] - 1.0F), 1e-6 * std::abs(model[0]));
  }
}

TEST_F(WithJones, AreRefusedWithoutWhatTheyNeedOrIfNotFinite) {
  Problem problem = under_beam({}, 4);
  add_field(problem, 3, 0.1);
  const auto message = [](const Problem& it, Method method = Method::automatic) -> std::string {
    try {
      apply_in_float(it, jones_options(it, 1e-5, method), Operation::predict);
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  };
  Problem changed = problem;
  changed.times.clear();
  EXPECT_NE(message(changed).find("needs its times"), std::string::npos);
  changed = problem;
  changed.observation.antennas.clear();
  EXPECT_NE(message(changed).find("needs its antennas"), std::string::npos);
  changed = problem;
  changed.observation.jones = {std::make_shared<FixedMatrices>(
      std::vector<FixedMatrices::Matrix>{{1, 0, 0, 1}, {1, 0, 0, 1}, {1, NAN, 0, 1}}, false)};
  EXPECT_NE(message(changed).find("not finite"), std::string::npos);
  if (!on_a_gpu()) {
    EXPECT_NE(message(changed, Method::reference).find("not finite"), std::string::npos);
  }
  changed.observation.jones = {
      std::make_shared<FixedMatrices>(std::vector<FixedMatrices::Matrix>{}, false)};
  EXPECT_THROW(message(changed), std::out_of_range);
}

}  // namespace
}  // namespace skymodel::test
