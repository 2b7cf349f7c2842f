#include "cpu/correlations.hpp"

#include "core/base/each_isa.hpp"

namespace skymodel::cpu {
namespace {

template <typename Stored, typename Real>
void store_spectrum(View<std::complex<Stored>, 1> spectrum, const Mix::Weights& weights,
                    int plane_count, const RowSums<Real>& sums, Operation operation) {
  using Wider = std::common_type_t<Stored, Real>;
  const Wider sign = operation == Operation::subtract ? -1 : 1;
  const bool replace = operation == Operation::predict;
  const auto store_all = [&](auto stride, auto&& model_at) {
    auto* const first = reinterpret_cast<char*>(spectrum.data);
    for (std::ptrdiff_t channel = 0; channel < static_cast<std::ptrdiff_t>(spectrum.shape[0]);
         ++channel) {
      auto* const sample = reinterpret_cast<Stored*>(first + channel * stride);
      const auto [real, imag] = model_at(2 * channel);
      sample[0] = static_cast<Stored>(replace ? real : sample[0] + sign * real);
      sample[1] = static_cast<Stored>(replace ? imag : sample[1] + sign * imag);
    }
  };

  std::array<std::pair<const Real*, Complex<double>>, max_planes> terms;
  int count = 0;
  for (int plane = 0; plane < plane_count; ++plane) {
    if (weights[plane].real == 0 && weights[plane].imag == 0) continue;
    terms[count++] = {sums.planes + plane * sums.plane_stride, weights[plane]};
  }
  if (count == 1 && terms[0].second.imag == 0) {
    const auto scaled = [plane = terms[0].first,
                         weight = static_cast<Wider>(terms[0].second.real)](std::ptrdiff_t at) {
      return std::pair(weight * plane[at], weight * plane[at + 1]);
    };
    constexpr std::integral_constant<std::ptrdiff_t, 2 * sizeof(Stored)> dense;
    return spectrum.strides[0] == dense ? store_all(dense, scaled)
                                        : store_all(spectrum.strides[0], scaled);
  }
  store_all(spectrum.strides[0], [&](std::ptrdiff_t at) {
    std::pair<double, double> sum = {};
    for (int index = 0; index < count; ++index) {
      const auto& [plane, weight] = terms[index];
      sum.first += weight.real * plane[at] - weight.imag * plane[at + 1];
      sum.second += weight.real * plane[at + 1] + weight.imag * plane[at];
    }
    return sum;
  });
}

/// An unpolarised sky, for a row of samples that lie side by side.
template <typename Stored, typename Real>
struct DenseRow {
  template <std::size_t Correlations, bool Replace>
  [[gnu::always_inline]] void store_as(Stored* __restrict to, const Real* __restrict from) const {
    const auto factors = weights;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      for (std::size_t part = 0; part < 2 * Correlations; ++part) {
        Stored& sample = to[2 * Correlations * channel + part];
        // Adding to zero keeps an empty correlation from becoming -0.
        const Stored before = Replace ? 0 : sample;
        sample = static_cast<Stored>(before + factors[part / 2] * from[2 * channel + part % 2]);
      }
    }
  }

  template <std::size_t Correlations = 4>
  [[gnu::always_inline]] void store() const {
    if constexpr (Correlations > 1) {
      if (correlations != Correlations) return store<Correlations / 2>();
    }
    replace ? store_as<Correlations, true>(samples, plane)
            : store_as<Correlations, false>(samples, plane);
  }

  Stored* samples;
  const Real* plane;
  std::size_t channels;
  std::size_t correlations;  ///< 1, 2 or 4.
  bool replace;
  std::array<std::common_type_t<Stored, Real>, 4> weights = {};  ///< With the operation's sign.
};

template <typename Stored, typename Real>
void store_dense(const DenseRow<Stored, Real>& row) {
  row.store();
}

/// In float the sums are so quick that this shows.
SKYMODEL_FOR_EACH_ISA void store_dense(const DenseRow<float, float>& row) {
  row.store();
}

/// The usual case, in one pass over the row. False if this is not it.
template <typename Stored, typename Real>
bool store_unpolarised(const CorrelationStage& stage, const RowSums<Real>& sums,
                       const View<std::complex<Stored>, 3>& data, Operation operation) {
  using Wider = std::common_type_t<Stored, Real>;
  constexpr std::ptrdiff_t size = sizeof(std::complex<Stored>);
  const std::size_t count = data.shape[2];
  const bool dense = (count == 1 || ((count == 2 || count == 4) && data.strides[2] == size)) &&
                     data.strides[1] == static_cast<std::ptrdiff_t>(count) * size;
  if (stage.plane_count != 1 || !dense) return false;
  DenseRow<Stored, Real> row = {reinterpret_cast<Stored*>(&data(sums.row, sums.channels.first, 0)),
                                sums.planes, sums.channels.count, count,
                                operation == Operation::predict};
  for (std::size_t correlation = 0; correlation < count; ++correlation) {
    const auto [real, imag] = stage.weights(correlation, sums.baseline)[0];
    if (imag != 0) return false;
    row.weights[correlation] = static_cast<Wider>(operation == Operation::subtract ? -real : real);
  }
  store_dense(row);
  return true;
}

}  // namespace

template <typename Real>
void store_correlations(const CorrelationStage& stage, const RowSums<Real>& sums,
                        const VisibilityBlock& block, Operation operation) {
  std::visit(
      [&]<typename Sample>(const View<Sample, 3>& data) {
        if (store_unpolarised(stage, sums, data, operation)) return;
        for (std::size_t correlation = 0; correlation < data.shape[2]; ++correlation) {
          const View<Sample, 1> spectrum(&data(sums.row, sums.channels.first, correlation),
                                         {sums.channels.count}, {data.strides[1]});
          store_spectrum(spectrum, stage.weights(correlation, sums.baseline), stage.plane_count,
                         sums, operation);
        }
      },
      block.data);
}

template void store_correlations(const CorrelationStage&, const RowSums<float>&,
                                 const VisibilityBlock&, Operation);
template void store_correlations(const CorrelationStage&, const RowSums<double>&,
                                 const VisibilityBlock&, Operation);

}  // namespace skymodel::cpu
