#include "cpu/facets/facet_gains.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/base/parallel.hpp"

namespace skymodel::cpu {
namespace {

std::vector<Jones> fixed_feeds(const Observation& observation) {
  std::vector<Jones> feeds;
  if (observation.correlations.front() <= Correlation::v) return feeds;
  const auto turned = turned_feeds(observation.antennas);
  for (std::size_t antenna = 0; antenna < turned.size(); ++antenna) {
    const auto& [r, l, x, y] = turned[antenna];
    const Antenna::FeedAngles& angles = observation.antennas[antenna].feed_angles;
    feeds.push_back(has_circular_feeds(observation)
                        ? Jones{std::polar(1.0, -angles.r), 0, 0, std::polar(1.0, angles.l)}
                        : Jones{x.north.real, x.east.real, y.north.real, y.east.real});
  }
  return feeds;
}

template <typename Real>
void put_lane(MatrixLanes<Real>& lanes, std::size_t lane, const Jones& value) {
  const auto put = [&](std::size_t element, std::complex<double> it) {
    lanes.real[element][lane] = static_cast<Real>(it.real());
    lanes.imag[element][lane] = static_cast<Real>(it.imag());
  };
  put(0, value.xx);
  put(1, value.xy);
  put(2, value.yx);
  put(3, value.yy);
}

}  // namespace

FacetGains::FacetGains(const Observation& observation, const JonesTerms& terms,
                       std::vector<Facets> parts, double tolerance)
    : parts_(std::move(parts)),
      frequencies_(observation.frequencies),
      feeds_(fixed_feeds(observation)),
      circular_(has_circular_feeds(observation)),
      tolerance_(tolerance) {
  for (const auto& term : terms) {
    const JonesTerm::Properties properties = term->properties();
    Term& own = terms_.emplace_back(Term{term, properties.circular, {}});
    for (const Facet& facet : properties.facets) {
      const auto [ra, dec, frame] = facet.direction;
      own.directions.push_back(
          {std::cos(dec) * std::cos(ra), std::cos(dec) * std::sin(ra), std::sin(dec)});
    }
  }
}

template <typename Real>
void FacetGains::tabulate(std::span<const AntennaTime> wanted, IndexRange channels,
                          MatrixLanes<Real>* table, int threads) const {
  // A request's values should still be in the cache when they are multiplied.
  constexpr std::size_t matrices_at_once = 4096;
  std::size_t facets = 0;
  for (const Term& each : terms_) facets += each.directions.size();
  const std::size_t most = 1 + matrices_at_once / (1 + facets * channels.count);
  std::vector<IndexRange> requests;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (index == 0 || wanted[index].time != wanted[index - 1].time || requests.back().count == most)
      requests.push_back({index, 0});
    requests.back().count += 1;
  }
  const std::size_t each = parts_.size() * divide_up(channels.count, channel_lanes);
  std::vector buffers(threads, std::vector<JonesBuffer>(terms_.size()));
  in_parallel(requests.size(), threads, [&](std::size_t index, int thread) {
    const auto [first, count] = requests[index];
    tabulate_time(wanted.subspan(first, count), channels, buffers[thread], table + first * each);
  });
}

template <typename Real>
void FacetGains::tabulate_time(std::span<const AntennaTime> wanted, IndexRange channels,
                               std::vector<JonesBuffer>& buffers, MatrixLanes<Real>* table) const {
  JonesTerm::Request request = {.time = wanted.front().time, .tolerance = tolerance_};
  for (const AntennaTime& each : wanted) request.antennas.push_back(each.antenna);
  const auto frequencies = std::span(frequencies_).subspan(channels.first, channels.count);
  request.frequencies.assign(frequencies.begin(), frequencies.end());
  std::vector<JonesTerm::Table> values;
  for (const Term& each : terms_) {
    request.directions = each.directions;
    values.push_back(buffers[values.size()].evaluate(*each.term, request));
  }

  const auto gain_of = [&](std::size_t antenna, const Facets& facets, std::size_t channel) {
    Jones gain;
    for (std::size_t index = 0; index < terms_.size(); ++index) {
      Jones own = matrix_in(values[index], antenna, channel, facets[index]);
      if (terms_[index].circular != circular_)
        own = circular_ ? circular_from_linear(own) : linear_from_circular(own);
      gain = index == 0 ? own : own * gain;
    }
    return feeds_.empty() ? gain : gain * feeds_[wanted[antenna].antenna];
  };
  for (std::size_t antenna = 0; antenna < wanted.size(); ++antenna) {
    for (const Facets& facets : parts_) {
      for (std::size_t first = 0; first < channels.count; first += channel_lanes, ++table) {
        for (std::size_t lane = 0; lane < std::min(channel_lanes, channels.count - first); ++lane)
          put_lane(*table, lane, gain_of(antenna, facets, first + lane));
      }
    }
  }
}

template void FacetGains::tabulate(std::span<const AntennaTime>, IndexRange, MatrixLanes<float>*,
                                   int) const;
template void FacetGains::tabulate(std::span<const AntennaTime>, IndexRange, MatrixLanes<double>*,
                                   int) const;

}  // namespace skymodel::cpu
