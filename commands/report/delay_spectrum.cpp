#include "commands/report/delay_spectrum.hpp"

#include <fmt/format.h>

#include "commands/report/curves.hpp"
#include "core/base/aligned_array.hpp"
#include "cpu/fft.hpp"

namespace skymodel::commands {
namespace {

constexpr std::size_t least_delay_channels = 8;

IndexRange longest_even_run(const std::vector<double>& frequencies) {
  IndexRange best;
  IndexRange run = {0, 1};
  for (std::size_t next = 1; next < frequencies.size(); ++next) {
    const double step = frequencies[next] - frequencies[next - 1];
    const double usual = frequencies[run.first + 1] - frequencies[run.first];
    const bool continues = std::abs(step - usual) < 1e-3 * std::abs(usual);
    run = continues ? IndexRange{run.first, run.count + 1} : IndexRange{next - 1, 2};
    if (run.count > best.count) best = run;
  }
  return best;
}

std::vector<double> blackman_harris(std::size_t size) {
  std::vector<double> taper(size);
  for (std::size_t at = 0; at < size; ++at) {
    const double angle = 2 * pi * static_cast<double>(at) / static_cast<double>(size - 1);
    taper[at] = 0.35875 - 0.48829 * std::cos(angle) + 0.14128 * std::cos(2 * angle) -
                0.01168 * std::cos(3 * angle);
  }
  return taper;
}

}  // namespace

DelaySpectrum::DelaySpectrum(const io::Selection& selection, const Census& census,
                             std::size_t memory) {
  const std::vector<double> frequencies =
      selection.selected(census.setup, &io::SpectralSetup::frequencies);
  run_ = longest_even_run(frequencies);
  if (run_.count < least_delay_channels) return;
  first_frequency_ = frequencies[run_.first];
  spacing_ = (frequencies[run_.end() - 1] - first_frequency_) / static_cast<double>(run_.count - 1);
  for (std::size_t setup = 0; setup < census.setup; ++setup)
    run_.first += selection.setups[setup].channels;

  const std::size_t fitting = std::max<std::size_t>(memory / sizeof(Sample) / run_.count, 1);
  for (std::size_t place = 0; place < std::min(fitting, census.rows.size()); ++place)
    places_[census.rows[place]] = place;
  spectra_.resize(places_.size() * run_.count);
  lengths_.resize(places_.size());
}

void DelaySpectrum::add(const io::Block& block, const StokesRows& rows) {
  const std::size_t first = std::max(run_.first, rows.first_channel);
  const std::size_t end = std::min(run_.end(), rows.first_channel + rows.channels);
  for (std::size_t row = 0; row < rows.rows.size(); ++row) {
    const std::size_t place = places_.at(block.row_number(rows.block_rows[row]));
    for (std::size_t channel = first; channel < end; ++channel) {
      const std::size_t at = row * rows.channels + channel - rows.first_channel;
      if (rows.weights[at] == 0) continue;
      spectra_[place * run_.count + channel - run_.first] = {1, rows.data[at], rows.residual[at]};
      lengths_[place] = std::hypot(rows.rows[row].u, rows.rows[row].v, rows.rows[row].w);
    }
  }
}

std::vector<std::span<double>> DelaySpectrum::sums() {
  return {numbers_in(spectra_), lengths_};
}

void DelaySpectrum::add_to(Section& section, const std::string& unit) const {
  const auto rows = std::ranges::count_if(lengths_, [](double it) { return it > 0; });
  if (rows == 0) {
    section.notes.push_back(fmt::format(
        "There is no delay spectrum, which needs unflagged Stokes I on {} evenly spaced channels.",
        least_delay_channels));
    return;
  }
  const std::size_t size = run_.count;
  const std::vector<double> taper = blackman_harris(size);
  const cpu::Fft<double> transform(size);
  AlignedArray<double> in(2 * size);
  AlignedArray<double> out(2 * size);
  // Rows count by the square of their unflagged taper, so a flat 1 Jy peaks at 1 Jy.
  std::vector<Power> delays(size);
  for (std::size_t first = 0; first < spectra_.size(); first += size) {
    double gain = 0;
    for (const std::size_t part : {Power::data, Power::model, Power::residual}) {
      gain = 0;
      for (std::size_t at = 0; at < size; ++at) {
        const auto& [counts, data, residual] = spectra_[first + at];
        const std::complex<double> value =
            taper[at] * std::array{data, data - residual, residual}[part];
        // The transform has the other sign, which the conjugate makes up for.
        in[2 * at] = value.real();
        in[2 * at + 1] = spacing_ > 0 ? -value.imag() : value.imag();
        gain += taper[at] * counts;
      }
      transform(in.data(), out.data());
      for (std::size_t at = 0; at < size; ++at)
        delays[(at + size / 2) % size].squares[part] +=
            std::norm(std::complex(out[2 * at], out[2 * at + 1]));
    }
    for (Power& delay : delays) delay.weight += gain * gain;
  }

  Plot plot = {"Delay spectrum",
               {"delay (ns)"},
               {fmt::format("rms ({})", unit), 10},
               data_model_and_residual()};
  const std::size_t zero = size / 2;
  const double nanoseconds = 1e9 / (static_cast<double>(size) * std::abs(spacing_));
  for (std::size_t at = 0; at < size; ++at) {
    const double delay = (static_cast<double>(at) - static_cast<double>(zero)) * nanoseconds;
    for (std::size_t part = 0; part < plot.series.size(); ++part)
      plot.series[part].points.push_back({delay, delays[at].rms(part)});
  }
  const double horizon = std::ranges::max(lengths_) / speed_of_light * 1e9;
  plot.dashed_at = {-horizon, horizon};
  section.plots.push_back(std::move(plot));
  section.notes.push_back(fmt::format(
      "The delay spectrum is the rms over {} rows of Stokes I, from {:.6g} to {:.6g} MHz with a "
      "Blackman–Harris taper. A smooth sky lies between the dashed lines at ±{:.4g} ns, the "
      "horizon of their longest baseline, but the taper spreads it up to {:.3g} ns further. "
      "Flagged channels count as zero, which spreads power to every delay.",
      rows, first_frequency_ / 1e6,
      (first_frequency_ + spacing_ * static_cast<double>(size - 1)) / 1e6, horizon,
      4 * nanoseconds));
}

}  // namespace skymodel::commands
