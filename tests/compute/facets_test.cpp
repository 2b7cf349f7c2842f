// Jones terms with facets, against the reference and closed forms.

#include <gmock/gmock.h>

#include "core/base/units.hpp"
#include "core/sky/geometry.hpp"
#include "core/telescope/jones.hpp"
#include "cpu/facets/node_sum.hpp"
#include "cpu/reference.hpp"
#include "engine/facets/split.hpp"
#include "skymodel/gains.hpp"
#include "tests/compute/engines.hpp"
#include "tests/compute/images.hpp"

namespace skymodel::test {
namespace {

constexpr Direction facet_centre = {1, 0.6};
constexpr int facet_antennas = 5;

/// With facets it changes abruptly from each argument to the next. Without, it is a smooth beam.
class ArbitraryTerm : public JonesTerm {
 public:
  ArbitraryTerm(Properties properties, double seed)
      : properties_(std::move(properties)), seed_(seed) {}

  Properties properties() const override { return properties_; }

  void evaluate(const Request& request, const Table& table) const override {
    const double time = properties_.constant_in_time ? 0 : request.time - 60000;
    const double rate = properties_.facets.empty() ? 1 : 700;
    for (std::size_t antenna = 0; antenna < table.shape[0]; ++antenna) {
      const double own = properties_.same_for_all_antennas ? 0 : request.antennas[antenna];
      for (std::size_t channel = 0; channel < table.shape[1]; ++channel) {
        for (std::size_t direction = 0; direction < table.shape[3]; ++direction) {
          const auto [x, y, z] = request.directions[direction];
          const double turn =
              seed_ + own + 90 * time + rate * (x + 2 * z + 1e-9 * request.frequencies[channel]);
          put_matrix(table, antenna, channel, direction,
                     {std::polar(1 + 0.2 * std::sin(turn), turn), std::polar(0.3, 2 * turn),
                      std::polar(0.2, 1 - turn), std::polar(0.9, 3 * turn)});
        }
      }
    }
  }

 private:
  Properties properties_;
  double seed_;
};

Facet facet_at(double l, double m, std::vector<std::string> patches = {}) {
  return {direction_of({l, m, facet_centre}), std::move(patches)};
}

struct FacetProblem : Problem {
  /// The first row is an autocorrelation, and the times come in no order.
  FacetProblem(Random& random, std::size_t count, double longest) {
    observation = {facet_centre, even_channels(150e6, 2e5, 19)};
    observation.antennas.resize(facet_antennas);
    uvw = random.uvw(count, longest);
    std::fill_n(uvw.begin(), 3, 0);
    for (std::size_t row = 0; row < count; ++row) {
      for (int side = 0; side < 2; ++side)
        antennas.push_back(row == 0 ? 2 : static_cast<int>(random.between(0, facet_antennas)));
      times.push_back(60000 + random.one_of({0.0, 0.01, 0.02}));
    }
    intervals.assign(count, 10);
  }

  template <typename Real>
  VisibilityBlock block_of(std::vector<std::complex<Real>>& samples) const {
    const std::array shape = {rows(), observation.frequencies.size(),
                              observation.correlations.size()};
    samples.resize(shape[0] * shape[1] * shape[2], {NAN, NAN});
    using Antennas = View<const std::int32_t, 1>;
    return {.uvw = View<const double, 2>(uvw.data(), {rows(), 3}),
            .data = View<std::complex<Real>, 3>(samples.data(), shape),
            .intervals = View<const double, 1>(intervals.data(), {rows()}),
            .times = View<const double, 1>(times.data(), {rows()}),
            .antenna1 = Antennas(&antennas[0], {rows()}, {2 * sizeof(std::int32_t)}),
            .antenna2 = Antennas(&antennas[1], {rows()}, {2 * sizeof(std::int32_t)})};
  }

  template <typename Real = double>
  Visibilities predicted(Options options) const {
    options.device = options.method == Method::reference ? "cpu" : tested_device;
    options.time_smearing = options.bandwidth_smearing = smearing.any();
    std::vector<std::complex<Real>> samples;
    Predictor(model, observation, options).predict(block_of(samples));
    return {samples.begin(), samples.end()};
  }

  /// As the accuracy contract scales it.
  double error_of(const Visibilities& got) const {
    const Visibilities want = predicted({.method = Method::reference});
    double error = 0;
    double power = 0;
    for (std::size_t index = 0; index < want.size(); ++index) {
      error += std::norm(got[index] - want[index]);
      power += std::norm(want[index]);
    }
    const double flux = cpu::Reference(model, observation, {})
                            .flux_power(observation.frequencies.front(), {}, times.front());
    return std::sqrt(error / std::max(power, flux * static_cast<double>(want.size())));
  }

  void add_term(JonesTerm::Properties properties) {
    observation.jones.push_back(std::make_shared<ArbitraryTerm>(
        std::move(properties), static_cast<double>(observation.jones.size())));
  }

  std::vector<double> times;
};

void add_facet_components(FacetProblem& problem, Random& random, int count, bool polarised) {
  for (int index = 0; index < count; ++index) {
    Component& it = problem.model.components.emplace_back(
        Component{.position = {random.within(0.03), random.within(0.03)},
                  .flux = {random.between(-0.3, 1)},
                  .spectrum = {SpectralLaw::logarithmic, 150e6, {random.between(-1.5, 0.5)}},
                  .patch = random.one_of({"", "a", "b", "c"})});
    if (polarised) it.flux = {it.flux.i, random.within(1), random.within(1), random.within(1)};
  }
}

FacetProblem random_facet_problem(Random& random) {
  using enum Correlation;
  using List = std::vector<Correlation>;
  FacetProblem problem(random, 7, random.one_of({30.0, 600.0, 5e3, 1e5}));
  Observation& observation = problem.observation;
  observation.frequencies =
      even_channels(150e6, random.one_of({2e5, -1e4, 1e6}), random.one_of({1, 5, 16, 37}));
  if (random.one_of({false, false, true})) observation.frequencies.push_back(171.3e6);
  observation.channel_widths.assign(observation.frequencies.size(), 1e4);
  observation.correlations = random.one_of<List>(
      {{xx, xy, yx, yy}, {yy, xx}, {yx}, {rr, ll, rl, lr}, {ll}, {lr, rr}, {i, q, u, v}, {i}});
  observation.pol_convention = random.one_of({PolConvention::average, PolConvention::sum});
  observation.sign = random.one_of({PhaseSign::plus, PhaseSign::minus});
  if (random.one_of({false, true})) {
    for (Antenna& it : observation.antennas)
      it.feed_angles = {random.within(1), random.between(1, 2), random.within(1), random.within(1)};
  }
  problem.smearing.time = problem.smearing.bandwidth = random.one_of({false, false, false, true});

  add_facet_components(problem, random, random.one_of({1, 8, 40}), random.one_of({false, true}));
  problem.model.components.front().shape = {
      random.one_of({ShapeKind::point, ShapeKind::gaussian, ShapeKind::disk}), 2e-4, 1e-4, 1};
  if (random.one_of({false, false, true})) {
    Image& image = problem.model.images.emplace_back(centred_frame(5, 4, 0.01));
    image.coefficients[0] = {noise_pixels(random, image)};
  }
  for (int term = random.one_of({1, 1, 2}); term > 0; --term) {
    std::vector<Facet> facets(random.one_of({1, 2, 4}));
    for (Facet& it : facets) it = facet_at(random.within(0.03), random.within(0.03));
    if (random.one_of({false, true})) facets.push_back(facet_at(0, 0, {"a", "c"}));
    problem.add_term({random.one_of({false, false, true}),
                      random.one_of({false, false, true}),
                      random.one_of({false, false, true}),
                      random.one_of({false, true}),
                      {},
                      facets});
  }
  if (random.one_of({false, false, true})) problem.add_term({random.one_of({false, true})});
  return problem;
}

using Facets = DeviceTest;

TEST_F(Facets, KeepTheContractOnRandomProblems) {
  for (unsigned seed = 0; seed < seed_count(on_a_gpu() ? 8 : 40); ++seed) {
    Random random(seed);
    const FacetProblem problem = random_facet_problem(random);
    Options options = {.accuracy = random.one_of({1e-3, 1e-5, 1e-5, 1e-9})};
    // So little that the channels are cut, and each time too.
    if (!on_a_gpu() && seed % 4 == 0) options.memory = 1 << 14;
    const Visibilities got =
        options.accuracy > 1e-6 ? problem.predicted<float>(options) : problem.predicted(options);
    EXPECT_LE(problem.error_of(got), options.accuracy) << "seed " << seed;
  }
}

TEST_F(Facets, ServeEveryMethod) {
  Random random(1);
  FacetProblem problem(random, 5, 200);
  problem.observation.correlations = {Correlation::xx, Correlation::yx};
  add_facet_components(problem, random, 12, false);
  // No fast method can take this facet.
  problem.model.components.push_back(
      {.flux = {1}, .shape = {ShapeKind::disk, 1e-3, 1e-3}, .patch = "disk"});
  Component& shapelet = problem.model.components.emplace_back(problem.model.components.back());
  shapelet.shape.kind = ShapeKind::shapelet;
  shapelet.shape.terms = std::make_shared<std::vector<ShapeletTerm>>(1, ShapeletTerm{1, 2, 0.5});
  shapelet.spectrum = {.law = SpectralLaw::list,
                       .list = std::make_shared<FluxList>(FluxList{{1e8, 2e9}, {{2, 1}, {1}}})};
  problem.add_term({.facets = {facet_at(0, 0), facet_at(0, 0, {"disk"})}});
  for (const Method method : {Method::direct, Method::factored, Method::delay, Method::grid}) {
    const Options options = {
        .device = tested_device, .method = method, .typical_uvw = problem.typical_uvw()};
    EXPECT_EQ(Predictor(problem.model, problem.observation, options).method(), method);
    EXPECT_LE(problem.error_of(problem.predicted(options)), options.accuracy) << to_string(method);
  }
}

TEST_F(Facets, LeaveAutocorrelationsExactlyReal) {
  using enum Correlation;
  for (const auto& correlations : {std::vector{xx, yy}, {rr, ll}, {i, q, u, v}}) {
    Random random(2);
    FacetProblem problem(random, 1, 1);
    problem.observation.correlations = correlations;
    add_facet_components(problem, random, 9, true);
    problem.add_term({.facets = {facet_at(0.01, 0), facet_at(-0.01, 0)}});
    for (const std::complex<double> sample : problem.predicted<float>({})) {
      EXPECT_NE(sample.real(), 0);
      EXPECT_EQ(sample.imag(), 0);
    }
  }
}

TEST_F(Facets, SubtractAndLeaveUnusableRows) {
  Random random(3);
  FacetProblem problem(random, 4, 300);
  add_facet_components(problem, random, 9, false);
  problem.add_term({.facets = {facet_at(0.01, 0), facet_at(-0.01, 0)}});
  const Visibilities model = problem.predicted({.method = Method::reference});
  const std::size_t width = problem.observation.frequencies.size();
  problem.uvw[3] = NAN;
  Visibilities data(model.size(), 5);
  const std::vector<std::uint8_t> flags(data.size(), 1);
  VisibilityBlock block = problem.block_of(data);
  block.flags = View<const std::uint8_t, 3>(flags.data(), shape_of(block));
  Predictor(problem.model, problem.observation, {.device = tested_device, .accuracy = 1e-9})
      .subtract(block);
  for (std::size_t index = 0; index < data.size(); ++index)
    EXPECT_NEAR(std::abs(data[index] - 5.0 + (index / width == 1 ? 0 : model[index])), 0, 1e-7);
}

TEST_F(Facets, GiveTheSameBitsOnAnyNumberOfThreads) {
  Random random(4);
  FacetProblem problem(random, on_a_gpu() ? 20 : 900, 5e3);
  add_facet_components(problem, random, 60, false);
  problem.add_term({.facets = {facet_at(0.01, 0), facet_at(-0.01, 0)}});
  for (const std::size_t memory : {1 << 20, 1 << 30}) {
    EXPECT_EQ(problem.predicted<float>({.threads = 1, .memory = memory}),
              problem.predicted<float>({.threads = 3, .memory = memory}));
  }
}

TEST_F(Facets, PassOnATermsException) {
  struct Failing : ArbitraryTerm {
    using ArbitraryTerm::ArbitraryTerm;
    void evaluate(const Request&, const Table&) const override { throw std::range_error("late"); }
  };
  Random random(5);
  FacetProblem problem(random, 9, 100);
  add_facet_components(problem, random, 1, false);
  problem.observation.jones = {
      std::make_shared<Failing>(JonesTerm::Properties{.facets = {facet_at(0, 0)}}, 0)};
  EXPECT_THROW(problem.predicted({.threads = 2}), std::range_error);
}

TEST_F(Facets, GivePixelsOnABorderToTheFirst) {
  Random random(6);
  FacetProblem problem(random, 3, 100);
  Image& image = problem.model.images.emplace_back(centred_frame(9, 7, 0.003));
  image.coefficients[0] = {noise_pixels(random, image)};
  const std::vector facets = {facet_at(0.01, 0), facet_at(-0.01, 0)};
  const std::vector<SkyModel> parts = split_model(problem.model, facet_centre, facets);
  EXPECT_EQ(parts[0].images.at(0).width, 5);
  EXPECT_EQ(parts[1].images.at(0).width, 4);
  problem.add_term({.facets = facets});
  EXPECT_LE(problem.error_of(problem.predicted({})), 1e-5);
}

TEST_F(Facets, KeepADenseImageAsPixels) {
  Random random(7);
  FacetProblem problem(random, 3, 100);
  Image& image = problem.model.images.emplace_back(centred_frame(400, 400, 1e-4));
  image.coefficients[0] = {pixels_of(std::vector<float>(image.width * image.height, 1))};
  problem.add_term({.facets = {facet_at(0.01, 0), facet_at(-0.01, 0)}});
  const Predictor predictor(problem.model, problem.observation,
                            {.device = tested_device, .typical_uvw = problem.typical_uvw()});
  EXPECT_THAT(predictor.explain().steps, testing::Contains(testing::HasSubstr("201 x 400")));
}

TEST_F(Facets, RefuseAPatchThatNoneTakes) {
  Random random(8);
  FacetProblem problem(random, 3, 100);
  problem.model.components = {{.flux = {1}, .patch = "lost"}};
  problem.add_term({.facets = {facet_at(0, 0, {"a"})}});
  EXPECT_THAT([&] { problem.predicted({}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("'lost'")));
}

/// Against the reference, on some channels of rows whose lengths go from metres to 300 km.
void expect_nodes_keep_the_contract(const cpu::Isa& isa, unsigned seed) {
  Random random(seed);
  FacetProblem problem(random, 30, 1);
  for (std::size_t index = 0; index < problem.uvw.size(); ++index)
    problem.uvw[index] *= std::pow(1.52, index / 3);
  Observation& observation = problem.observation;
  observation.frequencies =
      even_channels(150e6, random.one_of({2e5, -1e4, 1e6}), random.one_of({4, 9, 37, 64, 150}));
  if (seed % 3 == 0) observation.frequencies.push_back(171.3e6);
  add_facet_components(problem, random, random.one_of({1, 5, 20}), false);
  const double accuracy = random.one_of({1e-3, 1e-5, 5e-6});
  const Sources sources(problem.model, observation);
  const auto nodes =
      cpu::NodeSum::if_it_serves(sources, std::make_shared<cpu::BandNodes>(observation.frequencies),
                                 {accuracy, 1, 1 << 30}, isa);
  // Only a wide band may be too much for float, or for the samples of the spectra.
  ASSERT_TRUE(nodes || std::ranges::max(observation.frequencies) > 200e6) << "seed " << seed;
  if (!nodes) return;

  const Visibilities want = problem.predicted({.method = Method::reference});
  const std::size_t all = observation.frequencies.size();
  const IndexRange channels = {all / 7, all - all / 7 - all / 9};
  const double flux = cpu::Reference(problem.model, observation, {})
                          .flux_power(observation.frequencies.back(), {}, 0);
  std::vector<std::complex<float>> got(all + 16);
  std::size_t taken = 0;
  for (std::size_t row = 0; row < problem.rows(); ++row) {
    const double* const uvw = &problem.uvw[3 * row];
    if (!nodes->sum({uvw[0], uvw[1], uvw[2]}, channels, got.data())) continue;
    taken += 1;
    double error = 0;
    for (std::size_t index = 0; index < channels.count; ++index)
      error +=
          std::norm(std::complex<double>(got[index]) - want[row * all + channels.first + index]);
    EXPECT_LE(std::sqrt(error / flux / static_cast<double>(channels.count)), accuracy)
        << isa.name << ", seed " << seed << ", row " << row;
  }
  EXPECT_GT(taken, 10) << "seed " << seed;
}

TEST_F(Facets, KeepTheContractAtAFewFrequencies) {
  for (unsigned seed = 0; seed < seed_count(on_a_gpu() ? 1 : 16); ++seed) {
    for (const cpu::Isa& isa : cpu::available_isas()) expect_nodes_keep_the_contract(isa, seed);
  }
}

TEST_F(Facets, ShareTheirRowsBetweenNodesAndAnotherMethod) {
  Random random(11);
  FacetProblem problem(random, 20, 1);
  for (std::size_t index = 0; index < problem.uvw.size(); ++index)
    problem.uvw[index] *= std::pow(2, index / 3);
  add_facet_components(problem, random, 30, false);
  problem.add_term({.facets = {facet_at(0.01, 0), facet_at(-0.01, 0)}});
  const Predictor predictor(problem.model, problem.observation, {.device = "cpu"});
  EXPECT_THAT(predictor.explain().steps, testing::Contains(testing::HasSubstr("interpolated")));
  EXPECT_LE(problem.error_of(problem.predicted<float>({})), 1e-5);
}

TEST_F(Facets, TakeGainsFromArrays) {
  using enum Correlation;
  Random random(9);
  FacetProblem problem(random, 12, 100);
  problem.observation.correlations = {xx, xy, yx, yy};
  problem.model.components = {{.flux = {2}, .patch = "b"}};
  for (const std::size_t elements : {1, 2, 4}) {
    Visibilities values(std::size_t{2} * 2 * facet_antennas * 2 * elements);
    for (auto& it : values) it = {random.within(1), random.within(1)};
    const Gains gains = {.values = {values.data(), {2, 2, facet_antennas, 2, elements}},
                         .times = {60000.003, 60000.02},
                         .frequencies = {153e6, 150.1e6},
                         .facets = {facet_at(0, 0), facet_at(0, 0, {"b"})}};
    problem.observation.jones = {jones_term_of(gains)};
    const Visibilities got = problem.predicted({.accuracy = 1e-9});
    for (std::size_t index = 0; index < got.size(); ++index) {
      const std::size_t row = index / 4 / 19;
      const std::size_t channel = index / 4 % 19;
      const auto gain = [&](std::size_t side, std::size_t feed, std::size_t column) {
        if (elements < 4 && feed != column) return std::complex<double>();
        return gains.values(problem.times[row] > 60000.015 ? 1 : 0, channel < 8 ? 1 : 0,
                            problem.antennas[2 * row + side], 1,
                            elements == 4 ? 2 * feed + column : feed % elements);
      };
      const std::size_t p = index / 2 % 2;
      const std::size_t q = index % 2;
      const std::complex<double> want =
          gain(0, p, 0) * std::conj(gain(1, q, 0)) + gain(0, p, 1) * std::conj(gain(1, q, 1));
      ASSERT_NEAR(std::abs(got[index] - 2.0 * want), 0, 1e-8) << elements << ", " << index;
    }
  }
}

TEST_F(Facets, RefuseArraysOfGainsThatDoNotFit) {
  Random random(10);
  FacetProblem problem(random, 9, 100);
  problem.model.components = {{.flux = {1}}};
  Visibilities values(6, 1);
  const auto expect_refusal = [&](std::array<std::size_t, 5> shape, Gains gains, const char* text) {
    gains.values = {values.data(), shape};
    const auto predict = [&] {
      problem.observation.jones = {jones_term_of(gains)};
      problem.predicted({});
    };
    EXPECT_THAT(predict, testing::ThrowsMessage<Error>(testing::HasSubstr(text)));
  };
  expect_refusal({2, 1, 1, 1, 1}, {}, "at 2 times, but 0");
  expect_refusal({2, 1, 1, 1, 1}, {.times = {59000, 59001}}, "more than one interval");
  expect_refusal({1, 2, 1, 1, 1}, {.frequencies = {1e8, 1e8}}, "twice");
  expect_refusal({1, 1, 2, 1, 1}, {}, "for 2 antennas");
  expect_refusal({1, 1, 1, 2, 1}, {}, "for 2 facets");
  expect_refusal({1, 1, 1, 1, 3}, {}, "3 elements");
  values[1] = NAN;
  expect_refusal({1, 1, 1, 1, 2}, {}, "not finite");
}

}  // namespace
}  // namespace skymodel::test
