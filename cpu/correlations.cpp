#include "cpu/correlations.hpp"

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

}  // namespace

template <typename Real>
void store_correlations(const CorrelationStage& stage, const RowSums<Real>& sums,
                        const VisibilityBlock& block, Operation operation) {
  std::visit(
      [&]<typename Sample>(const View<Sample, 3>& data) {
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
