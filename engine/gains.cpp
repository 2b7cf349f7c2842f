#include "skymodel/gains.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "core/base/fail.hpp"
#include "core/telescope/jones.hpp"
#include "core/telescope/solution_axis.hpp"

namespace skymodel {
namespace {

SolutionAxis axis_of_gains(std::string_view name, const std::vector<double>& centres,
                           std::size_t cells, double rounding) {
  if (centres.size() != cells && (cells > 1 || !centres.empty())) {
    fail(ErrorKind::input, "the gains have values at {} {}, but {} are listed", cells, name,
         centres.size());
  }
  return at_place(fmt::format("the gains' {}", name),
                  [&] { return SolutionAxis(centres, rounding); });
}

std::size_t cell_of_gains(const SolutionAxis& axis, double value, std::string_view name) {
  if (axis.covers(value)) return axis.nearest(value).lower;
  fail(ErrorKind::input,
       "the gains' {} are from {} to {}, and {} is more than one interval beyond them", name,
       axis.lowest(), axis.highest(), value);
}

class ArrayGains : public JonesTerm {
 public:
  explicit ArrayGains(const Gains& gains)
      : shape_(gains.values.shape),
        times_(axis_of_gains("times", gains.times, shape_[0], time_rounding_seconds / 86400)),
        frequencies_(
            axis_of_gains("frequencies", gains.frequencies, shape_[1], frequency_rounding_hz)),
        properties_{.scalar = shape_[4] == 1,
                    .same_for_all_antennas = shape_[2] == 1,
                    .constant_in_time = shape_[0] == 1,
                    .circular = gains.circular,
                    .facets = gains.facets.empty() ? std::vector<Facet>(1) : gains.facets} {
    const auto [times, frequencies, antennas, facets, elements] = shape_;
    if (gains.values.data == nullptr || std::ranges::count(shape_, 0) > 0)
      fail(ErrorKind::input, "the gains have no values");
    if (elements != 1 && elements != 2 && elements != 4)
      fail(ErrorKind::input, "each gain has {} elements; it must have 1, 2 or 4", elements);
    if (facets != properties_.facets.size()) {
      fail(ErrorKind::input, "the gains have values for {} facets, but {} are listed", facets,
           gains.facets.size());
    }
    values_.resize(times * frequencies * antennas * facets * elements);
    std::array<std::size_t, 5> at = {};
    for (std::complex<double>& value : values_) {
      value = gains.values(at[0], at[1], at[2], at[3], at[4]);
      if (!std::isfinite(value.real()) || !std::isfinite(value.imag())) {
        fail(ErrorKind::input,
             "the gain of time {}, frequency {}, antenna {} and facet {} is not finite", at[0],
             at[1], at[2], at[3]);
      }
      for (std::size_t axis = at.size(); axis-- > 0;) {
        if (++at[axis] < shape_[axis]) break;
        at[axis] = 0;
      }
    }
  }

  Properties properties() const override { return properties_; }

  void evaluate(const Request& request, const Table& table) const override {
    const auto [times, frequencies, antennas, facets, elements] = shape_;
    const std::size_t time = cell_of_gains(times_, request.time, "times");
    for (std::size_t channel = 0; channel < table.shape[1]; ++channel) {
      const std::size_t cell =
          time * frequencies +
          cell_of_gains(frequencies_, request.frequencies[channel], "frequencies");
      for (std::size_t index = 0; index < table.shape[0]; ++index) {
        const std::size_t antenna = antennas == 1 ? 0 : request.antennas[index];
        if (antenna >= antennas) {
          fail(ErrorKind::input, "the gains are for {} antennas, and a row has antenna {}",
               antennas, antenna);
        }
        const std::complex<double>* it = &values_[(cell * antennas + antenna) * facets * elements];
        for (std::size_t facet = 0; facet < facets; ++facet, it += elements) {
          put_matrix(table, index, channel, facet,
                     elements == 4 ? Jones{it[0], it[1], it[2], it[3]}
                                   : Jones{it[0], 0, 0, it[elements - 1]});
        }
      }
    }
  }

 private:
  std::array<std::size_t, 5> shape_;
  SolutionAxis times_;
  SolutionAxis frequencies_;
  Properties properties_;
  std::vector<std::complex<double>> values_;
};

}  // namespace

std::shared_ptr<const JonesTerm> jones_term_of(const Gains& gains) {
  return std::make_shared<const ArrayGains>(gains);
}

}  // namespace skymodel
