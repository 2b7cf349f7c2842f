// From an H5parm's numbers to Jones matrices.

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "core/telescope/jones.hpp"
#include "io/gains/gains.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::io {
namespace {

/// The phase of one TEC unit, in radians times hertz.
constexpr double tec_phase = -8.44797245e9;

/// One table at a request's time and frequencies.
class TableSample {
 public:
  TableSample(const GainChain& chain, const GainTable& table, const JonesTerm::Request& request)
      : table_(table),
        frequencies_(request.frequencies),
        when_(chain.place_on(table.times(), request.time * seconds_in_a_day)),
        slices_{table.at(when_.lower), table.at(when_.upper)},
        unwraps_(chain.interpolation() == GainChain::Interpolation::linear &&
                 (table.type() == GainType::phase || table.type() == GainType::rotation)) {
    for (const double frequency : frequencies_)
      places_.push_back(chain.place_on(table.frequencies(), frequency));
  }

  bool is_as_the_channel_before(std::size_t channel) const {
    using enum GainType;
    const GainType type = table_.type();
    return channel > 0 && places_[channel] == places_[channel - 1] &&
           (type == amplitude || type == phase || type == rotation);
  }

  bool is_full() const { return table_.polarisations().size() == 4; }
  bool turns() const {
    return table_.type() == GainType::rotation || table_.type() == GainType::rotation_measure;
  }

  Jones matrix(std::size_t channel, std::size_t antenna, std::size_t direction) const {
    const auto value = [&](std::size_t element) {
      return value_at(places_[channel], antenna, direction, table_.polarisations()[element]);
    };
    const double frequency = frequencies_[channel];
    if (turns()) {
      const double wavelength = speed_of_light / frequency;
      const double angle =
          value(0) * (table_.type() == GainType::rotation ? 1 : wavelength * wavelength);
      return {std::cos(angle), -std::sin(angle), std::sin(angle), std::cos(angle)};
    }
    const auto factor = [&](std::size_t element) -> std::complex<double> {
      if (table_.type() == GainType::amplitude) return value(element);
      if (table_.type() == GainType::phase) return std::polar(1.0, value(element));
      const double radians =
          table_.type() == GainType::tec ? tec_phase / frequency : 2 * pi * frequency;
      return std::polar(1.0, radians * value(element));
    };
    if (is_full()) return {factor(0), factor(1), factor(2), factor(3)};
    if (table_.polarisations().size() == 2) return {factor(0), 0, 0, factor(1)};
    return Jones::scalar(factor(0));
  }

 private:
  double blend(double from, double to, double weight) const {
    return from + weight * (unwraps_ ? std::remainder(to - from, 2 * pi) : to - from);
  }

  double value_at(const SolutionAxis::Place& place, std::size_t antenna, std::size_t direction,
                  std::size_t polarisation) const {
    const auto at_time = [&](const GainTable::Slice& slice) {
      const auto stored = [&](std::size_t cell) {
        const std::size_t index = table_.index_of(cell, antenna, direction);
        return slice.values[index * table_.polarisations().size() + polarisation];
      };
      return place.weight == 0 ? stored(place.lower)
                               : blend(stored(place.lower), stored(place.upper), place.weight);
    };
    const double earlier = at_time(slices_[0]);
    return when_.weight == 0 ? earlier : blend(earlier, at_time(slices_[1]), when_.weight);
  }

  const GainTable& table_;
  const std::vector<double>& frequencies_;
  SolutionAxis::Place when_;
  std::array<GainTable::Slice, 2> slices_;
  bool unwraps_;
  std::vector<SolutionAxis::Place> places_;
};

class ChainTerm : public JonesTerm {
 public:
  ChainTerm(std::shared_ptr<const GainChain> chain, std::vector<GainFacet> facets, bool circular,
            bool swapped)
      : chain_(std::move(chain)), facets_(std::move(facets)), swapped_(swapped) {
    for (const GainTable& table : chain_->tables()) {
      properties_.scalar &= table.polarisations().size() == 1 &&
                            table.type() != GainType::rotation &&
                            table.type() != GainType::rotation_measure;
      properties_.same_for_all_antennas &= table.axes().antennas.empty();
      properties_.constant_in_time &= table.axes().times.size() < 2;
    }
    properties_.circular = circular;
    for (const GainFacet& each : facets_) properties_.facets.push_back(each.facet);
  }

  Properties properties() const override { return properties_; }

  void evaluate(const Request& request, const Table& table) const override {
    std::vector<TableSample> samples;
    samples.reserve(chain_->tables().size());
    for (const GainTable& each : chain_->tables()) samples.emplace_back(*chain_, each, request);
    const std::size_t size = table.shape[2] * table.shape[3];
    for (std::size_t antenna = 0; antenna < table.shape[0]; ++antenna) {
      for (std::size_t channel = 0; channel < table.shape[1]; ++channel) {
        const auto repeats = [&](const TableSample& it) {
          return it.is_as_the_channel_before(channel);
        };
        if (std::ranges::all_of(samples, repeats)) {
          std::copy_n(&table(antenna, channel - 1, 0, 0), size, &table(antenna, channel, 0, 0));
          continue;
        }
        for (std::size_t facet = 0; facet < facets_.size(); ++facet) {
          put_matrix(table, antenna, channel, facet,
                     product(samples, channel, request.antennas[antenna], facets_[facet]));
        }
      }
    }
  }

 private:
  Jones product(const std::vector<TableSample>& samples, std::size_t channel, std::int32_t antenna,
                const GainFacet& facet) const {
    const auto matrix_of = [&](std::size_t index) {
      return samples[index].matrix(channel, chain_->antenna_in(index, antenna),
                                   facet.directions[index]);
    };
    Jones gain;
    for (std::size_t index = 0; index < samples.size(); ++index) {
      Jones own = matrix_of(index);
      if (samples[index].turns() && properties_.circular) own = circular_from_linear(own);
      if (samples[index].is_full()) {
        // The amplitudes and the phases of one matrix.
        const Jones other = matrix_of(++index);
        own = {times(own.xx, other.xx), times(own.xy, other.xy), times(own.yx, other.yx),
               times(own.yy, other.yy)};
      }
      gain = own * gain;
    }
    return swapped_ ? Jones{gain.yy, gain.yx, gain.xy, gain.xx} : gain;
  }

  std::shared_ptr<const GainChain> chain_;
  std::vector<GainFacet> facets_;
  bool swapped_;
  Properties properties_ = {
      .scalar = true, .same_for_all_antennas = true, .constant_in_time = true};
};

}  // namespace

std::shared_ptr<const JonesTerm> term_of(std::shared_ptr<const GainChain> chain,
                                         std::vector<GainFacet> facets, const Description& file,
                                         const SpectralSetup& setup) {
  using enum Correlation;
  // DP3 names any feeds X and Y, so only R and L say anything.
  bool circular = has_label({&setup, 1}, rr, lr);
  for (const GainTable& table : chain->tables()) {
    if (!table.names_circular_feeds()) continue;
    if (has_label({&setup, 1}, xx, yx)) {
      fail(ErrorKind::input,
           "{}: its polarisations are circular, but those of {} are linear; convert the "
           "solutions, or rename their polarisations if they are for X and Y",
           chain->name_of(table), file.path.string());
    }
    circular = true;
  }
  return std::make_shared<ChainTerm>(std::move(chain), std::move(facets), circular,
                                     swaps_feeds(file, setup));
}

}  // namespace skymodel::io
