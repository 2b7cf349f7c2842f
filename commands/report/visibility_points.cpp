#include "commands/report/visibility_points.hpp"

#include <fmt/format.h>

#include "commands/drawing/ticks.hpp"
#include "commands/report/powers.hpp"

namespace skymodel::commands {
namespace {

std::vector<Series> data_and_model() {
  return {{.label = "data", .style = Series::Style::broad_points},
          {.label = "model", .style = Series::Style::points}};
}

/// In degrees. Zero has none.
double phase_in_degrees(std::complex<double> value) {
  return value == 0.0 ? NAN : std::arg(value) / degree;
}

/// About zero, and never so narrow that rounding would look like a misfit.
std::array<double, 2> range_for_phases(const std::vector<Series>& phases) {
  double largest = 10;
  for (const Series& series : phases) {
    for (const Series::Point& point : series.points) largest = std::max(largest, std::abs(point.y));
  }
  return {-1.05 * largest, 1.05 * largest};
}

}  // namespace

struct VisibilityPoints::Triangle {
  std::size_t count() const { return phases.front().points.size(); }

  std::array<std::size_t, 3> antennas;
  std::vector<Series> phases = data_and_model();
  double perimeter = 0;  ///< Its mean over the times.
  double squares = 0;    ///< Of the differences between data and model.
};

bool VisibilityPoints::suits(const Census& census) {
  return !census.times.empty() && !census.antennas.empty() && census.antennas.size() <= 30;
}

VisibilityPoints::VisibilityPoints(const Census& census, const Observation& observation,
                                   double fringes, std::size_t memory)
    : census_(census) {
  const std::size_t most_points = std::min<std::size_t>(10'000, memory / sizeof(Mean));
  const std::size_t step =
      divide_up(census.times.size(), std::max<std::size_t>(most_points / census.pairs(), 1));
  for (std::size_t at = 0; at < census.times.size(); at += step) times_.push_back(census.times[at]);
  means_.resize(times_.size() * census.pairs());

  // A phase that turns half a radian to either side loses 4% of its amplitude.
  const double reach = std::min(0.05, 0.5 / (2 * pi * fringes));
  std::vector<double> frequencies = observation.frequencies;
  std::ranges::sort(frequencies);
  const double middle = frequencies[frequencies.size() / 2];
  for (const double frequency : frequencies) {
    if (std::abs(frequency / middle - 1) > reach) continue;
    lowest_ = std::min(lowest_, frequency);
    highest_ = frequency;
  }
}

std::optional<std::size_t> VisibilityPoints::place_of(double time) const {
  const std::size_t after = std::ranges::upper_bound(times_, time) - times_.begin();
  if (after > 0 && time <= times_[after - 1] + census_.simultaneous) return after - 1;
  return {};
}

void VisibilityPoints::add(const io::Block& block, const StokesRows& rows) {
  for (std::size_t row = 0; row < rows.rows.size(); ++row) {
    const io::RowLabel label = block.label(rows.block_rows[row]);
    const auto pair = census_.pair_of(label.antenna1, label.antenna2);
    const auto time = place_of(label.time);
    if (!pair || !time) continue;
    Mean& mean = means_[*time * census_.pairs() + pair->index()];
    const auto turned = [&](std::complex<double> it) { return pair->reversed ? conj(it) : it; };
    const double seconds = std::hypot(label.uvw[0], label.uvw[1]) / speed_of_light;
    for (std::size_t channel = 0; channel < rows.channels; ++channel) {
      const double frequency = rows.frequency(channel);
      if (frequency < lowest_ || frequency > highest_) continue;
      const std::size_t at = row * rows.channels + channel;
      const double weight = rows.weights[at];
      mean.weight += weight;
      mean.length += weight * seconds * frequency;
      mean.values[0] += weight * turned(rows.data[at]);
      mean.values[1] += weight * turned(rows.data[at] - rows.residual[at]);
    }
  }
}

std::span<double> VisibilityPoints::sums() {
  return numbers_in(means_);
}

std::vector<Section> VisibilityPoints::sections(const std::vector<std::string>& names,
                                                const std::string& unit) const {
  std::vector<Section> sections = {against_length(unit)};
  if (Section closure = closure_phases(names); !closure.plots.empty())
    sections.push_back(std::move(closure));
  return sections;
}

Section VisibilityPoints::against_length(const std::string& unit) const {
  Section section = {"Amplitudes and phases"};
  const std::string band =
      lowest_ == highest_ ? fmt::format("at {:.6g} MHz", lowest_ / 1e6)
                          : fmt::format("from {:.6g} to {:.6g} MHz", lowest_ / 1e6, highest_ / 1e6);
  double longest = 0;
  for (const Mean& mean : means_) longest = std::fmax(longest, mean.length / mean.weight);
  if (longest == 0) {
    section.notes = {fmt::format("There are no unflagged samples of Stokes I {}.", band)};
    return section;
  }
  section.notes = {fmt::format("Each point is Stokes I on one baseline at one time, {}{}.",
                               lowest_ == highest_ ? "" : "as a mean over the channels ", band)};
  if (times_.size() < census_.times.size() ||
      census_.last_time > times_.back() + census_.simultaneous)
    section.notes.push_back(fmt::format("An even sample of {} times is shown.", times_.size()));

  const Unit wavelengths = unit_for_wavelengths(longest);
  const Plot::Scale lengths = {fmt::format("projected baseline ({})", wavelengths.name)};
  Plot amplitudes = {"Amplitude", lengths, {fmt::format("amplitude ({})", unit)}, data_and_model()};
  Plot phases = {"Phase", lengths, {"phase (degrees)"}, data_and_model()};
  Series amplitude_errors = {.label = {}, .style = Series::Style::points};
  Series phase_errors = amplitude_errors;
  double highest = 0;
  for (const Mean& mean : means_) {
    if (mean.weight == 0) continue;
    const double length = mean.length / mean.weight / wavelengths.size;
    const auto [data, model] = mean.values;
    amplitude_errors.points.push_back({length, (std::abs(data) - std::abs(model)) / mean.weight});
    phase_errors.points.push_back({length, phase_in_degrees(data * conj(model))});
    for (std::size_t part = 0; part < mean.values.size(); ++part) {
      const std::complex<double> value = mean.values[part] / mean.weight;
      amplitudes.series[part].points.push_back({length, std::abs(value)});
      phases.series[part].points.push_back({length, phase_in_degrees(value)});
      highest = std::max(highest, std::abs(value));
    }
  }
  if (highest > 0) amplitudes.y.range = {0, 1.05 * highest};
  phases.y.range = range_for_phases(phases.series);
  Plot::Scale amplitude_scale = {.label = amplitudes.y.label, .least_span = highest / 100};
  Plot::Scale phase_scale = {.label = phases.y.label, .least_span = 1};
  section.plots = {
      std::move(amplitudes),
      std::move(phases),
      {"Amplitude, less the model", lengths, std::move(amplitude_scale), {amplitude_errors}},
      {"Phase, less the model", lengths, std::move(phase_scale), {phase_errors}}};
  return section;
}

VisibilityPoints::Triangle VisibilityPoints::triangle_of(std::size_t a, std::size_t b,
                                                         std::size_t c) const {
  Triangle triangle = {{a, b, c}};
  for (std::size_t time = 0; time < times_.size(); ++time) {
    const Mean* const now = &means_[time * census_.pairs()];
    const Mean& ab = now[Census::Pair{a, b}.index()];
    const Mean& bc = now[Census::Pair{b, c}.index()];
    const Mean& ac = now[Census::Pair{a, c}.index()];
    if (ab.weight == 0 || bc.weight == 0 || ac.weight == 0) continue;
    std::array<double, 2> phases = {};
    for (std::size_t part = 0; part < phases.size(); ++part)
      phases[part] = phase_in_degrees(ab.values[part] * bc.values[part] * conj(ac.values[part]));
    const double misfit = std::remainder(phases[0] - phases[1], 360);
    if (std::isnan(misfit)) continue;
    phases[1] = phases[0] - misfit;  // Near 180 degrees, they could be drawn at opposite edges.
    for (std::size_t part = 0; part < phases.size(); ++part)
      triangle.phases[part].points.push_back({census_.minutes_at(times_[time]), phases[part]});
    triangle.squares += misfit * misfit;
    const double perimeter = ab.length / ab.weight + bc.length / bc.weight + ac.length / ac.weight;
    triangle.perimeter += (perimeter - triangle.perimeter) / static_cast<double>(triangle.count());
  }
  return triangle;
}

Section VisibilityPoints::closure_phases(const std::vector<std::string>& names) const {
  std::vector<Triangle> triangles;
  double squares = 0;
  std::size_t count = 0;
  for (std::size_t a = 0; a < names.size(); ++a) {
    for (std::size_t b = a + 1; b < names.size(); ++b) {
      for (std::size_t c = b + 1; c < names.size(); ++c) {
        Triangle triangle = triangle_of(a, b, c);
        squares += triangle.squares;
        count += triangle.count();
        if (triangle.count() > 0) triangles.push_back(std::move(triangle));
      }
    }
  }
  Section section = {"Closure phases"};
  if (triangles.empty()) return section;
  section.notes = {fmt::format(
      "The antennas' gains do not affect these. Over all the triangles ({}), the data differ from "
      "the model by {:.3g}° rms.",
      triangles.size(), std::sqrt(squares / static_cast<double>(count)))};

  const std::size_t all = triangles.size();
  const std::size_t most_times = std::ranges::max_element(triangles, {}, &Triangle::count)->count();
  std::erase_if(triangles, [&](const Triangle& it) { return 2 * it.count() < most_times; });
  std::ranges::stable_sort(triangles, {}, &Triangle::perimeter);
  const std::size_t shown = std::min<std::size_t>(triangles.size(), 6);
  if (shown < all) {
    section.notes.push_back(fmt::format(
        "The plots are of {} well-observed triangles, from the smallest to the largest.", shown));
  }
  for (std::size_t index = 0; index < shown; ++index) {
    const Triangle& it =
        triangles[index * (triangles.size() - 1) / std::max<std::size_t>(shown - 1, 1)];
    const auto [a, b, c] = it.antennas;
    section.plots.push_back(
        {fmt::format("{}–{}–{}", names[a], names[b], names[c]),
         {census_.time_label()},
         {.label = "closure phase (degrees)", .range = range_for_phases(it.phases)},
         it.phases});
  }
  return section;
}

}  // namespace skymodel::commands
