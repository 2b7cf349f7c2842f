#include "tests/compute/jones_problems.hpp"

#include "core/base/units.hpp"
#include "tests/compute/random.hpp"

namespace skymodel::test {

void RingBeam::evaluate(const Request& request, const Table& table) const {
  const Properties& is = design_.properties;
  const auto [ra, dec, frame] = design_.pointing;
  const double turn = is.constant_in_time ? 0 : 2 * pi * request.time;
  for (std::size_t direction = 0; direction < table.shape[3]; ++direction) {
    const auto [x, y, z] = request.directions[direction];
    const double outward = x * std::cos(ra) + y * std::sin(ra);
    const double l = y * std::cos(ra) - x * std::sin(ra);
    const double m = z * std::cos(dec) - outward * std::sin(dec);
    const double n = z * std::sin(dec) + outward * std::cos(dec);
    for (std::size_t antenna = 0; antenna < table.shape[0]; ++antenna) {
      const double own = is.same_for_all_antennas ? 1 : request.antennas[antenna];
      const double path =
          design_.radius * (1 + 0.1 * own) * (l * std::cos(turn + own) + m * std::sin(turn + own));
      for (std::size_t at = 0; at < table.shape[1]; ++at) {
        const double frequency = request.frequencies[at];
        const double angle = 2 * pi * path * frequency / speed_of_light;
        const double size = n < 0 ? 0 : frequency < design_.step_frequency ? 0.9 : 1;
        const std::complex<double> ring = size * std::cos(angle) * std::polar(1.0, own + angle / 5);
        table(antenna, at, 0, direction) = ring;
        if (is.scalar) continue;
        table(antenna, at, 1, direction) = ring * std::complex(0.2 * own + l, 0.1);
        table(antenna, at, 2, direction) = ring * std::complex(-0.3, m + 1e-9 * frequency);
        table(antenna, at, 3, direction) = ring * n * std::polar(0.8, turn);
      }
    }
  }
}

namespace {

Component random_component(Random& random, const Direction& centre, double field, bool varied) {
  Component it = {.position = {random.within(field), random.within(field)},
                  .flux = {std::pow(random.between(0.01, 1), -0.7)},
                  .spectrum = {.reference_frequency = 150e6, .terms = {random.between(-1.5, 0.5)}}};
  if (!varied) return it;
  const auto sometimes = [&](double share) { return random.between(0, 1) < share; };
  if (sometimes(0.1)) it.flux.i *= -1;
  if (sometimes(0.3))
    it.flux = {it.flux.i, random.within(0.5), random.within(0.5), random.within(0.5)};
  if (sometimes(0.05)) it.spectrum.rotation_measure = random.within(3);
  if (sometimes(0.02)) it.spectrum.band_start = 143e6;
  if (sometimes(0.3)) {
    it.shape = {sometimes(0.1) ? ShapeKind::disk : ShapeKind::gaussian, random.between(1e-4, 3e-3),
                1e-4, random.within(3), sometimes(0.5)};
  }
  // In a far sidelobe or behind the antennas, and very bright.
  if (sometimes(0.03)) {
    it.position = {.origin = Direction{centre.ra + random.within(2.5), random.within(1)}};
    it.flux.i = 300;
  }
  return it;
}

}  // namespace

Problem under_beam(RingBeam::Design design, std::size_t channels, std::size_t rows) {
  using enum Correlation;
  Random random(5);
  Problem problem = {
      .observation = {Direction{}, even_channels(140e6, 1e5, channels), {xx, xy, yx, yy}},
      .uvw = random.uvw(rows, 150)};
  problem.observation.antennas.resize(3);
  problem.observation.jones = {std::make_shared<RingBeam>(std::move(design))};
  for (std::size_t row = 0; row < rows; ++row) {
    problem.antennas.insert(problem.antennas.end(),
                            {static_cast<int>(row % 3), static_cast<int>(row % 2)});
    problem.times.push_back(60000.3);
  }
  return problem;
}

void add_field(Problem& problem, int count, double size, double flux) {
  Random random(count);
  for (; count > 0; --count) {
    problem.model.components.push_back({{random.within(size), random.within(size)},
                                        {flux * random.between(0.1, 1)},
                                        {.reference_frequency = 1e8, .terms = {-0.7}}});
  }
}

Problem random_jones_problem(unsigned seed) {
  using enum Correlation;
  Random random(seed);
  const auto either = [&] { return random.one_of({false, true}); };
  const Direction centre = {random.between(0, 6), random.within(1.2)};
  Problem problem;
  Observation& observation = problem.observation;
  const auto channels = random.one_of<std::size_t>({1, 3, 24, 40, 70});
  const double step = random.one_of({2e4, 2e5, -2e5, 9e5});
  observation = {
      .phase_centre = centre,
      .frequencies = even_channels(140e6, step, channels),
      .correlations = random.one_of<std::vector<Correlation>>(
          {{xx, xy, yx, yy}, {xx, xy, yx, yy}, {yy, xx}, {rr, rl, lr, ll}, {rr, lr}, {i}, {q, v}}),
      .pol_convention = random.one_of({PolConvention::average, PolConvention::sum}),
      .channel_widths = std::vector(channels, std::abs(step)),
      .tracking = random.one_of({Tracking::sidereal, Tracking::sidereal, Tracking::unprojected})};
  const double jitter = random.one_of({0.0, 0.0, 0.0, 0.05, 1e4});
  for (double& frequency : observation.frequencies) frequency += random.within(jitter);
  problem.smearing = {random.one_of({false, false, true}), random.one_of({false, false, true})};

  constexpr int antennas = 5;
  observation.antennas.resize(antennas);
  if (random.one_of({false, false, true})) {
    for (Antenna& antenna : observation.antennas)
      antenna.feed_angles = {random.within(1), random.between(1, 2), random.within(1), 0.3};
  }
  const bool same = either();
  const bool constant = either();
  for (int terms = random.one_of({1, 1, 2}); terms > 0; --terms) {
    RingBeam::Design design = {{either(), same, constant, either()},
                               {centre.ra + random.within(0.02), centre.dec},
                               random.one_of({1.0, 5.0, 15.0}),
                               random.one_of({0.0, 0.0, 0.0, 142.1e6})};
    if (either()) design.properties.frequency_breaks = {design.step_frequency};
    observation.jones.push_back(std::make_shared<RingBeam>(design));
  }

  const double field = random.one_of({0.003, 0.05, 0.3});
  const bool varied = random.one_of({false, true, true});
  for (int count = random.one_of({1, 20, 150}); count > 0; --count)
    problem.model.components.push_back(random_component(random, centre, field, varied));

  constexpr int rows = 12;
  problem.uvw = random.uvw(rows, random.one_of({30.0, 1e3, 2e4}));
  std::fill_n(problem.uvw.begin(), 3, 0);
  problem.intervals.assign(rows, 4);
  for (int row = 0; row < rows; ++row) {
    problem.antennas.insert(problem.antennas.end(),
                            {row % antennas, (3 * row + row / 7) % antennas});
    problem.times.push_back(random.one_of({60000.1, 60000.2}));
  }
  return problem;
}

}  // namespace skymodel::test
