#pragma once

#include <map>

#include "commands/image/stokes_rows.hpp"
#include "commands/report/census.hpp"
#include "commands/report/section.hpp"

namespace skymodel::commands {

/// Stokes I of some rows, transformed along the longest run of evenly spaced channels. It keeps
/// their spectra until the end, because a row's channels may come in several blocks.
class DelaySpectrum {
 public:
  DelaySpectrum(const io::Selection& selection, const Census& census, std::size_t memory);

  /// By its number in the file.
  bool wants(std::size_t row) const { return places_.contains(row); }
  /// `rows` are those of the block that it wants.
  void add(const io::Block& block, const StokesRows& rows);
  std::vector<std::span<double>> sums();

  /// Adds the plot, or a note on why there is none.
  void add_to(Section& section, const std::string& unit) const;

 private:
  struct Sample {
    double counts = 0;  ///< 0 or 1.
    std::complex<double> data;
    std::complex<double> residual;
  };

  IndexRange run_;  ///< Among the selected channels of every setup.
  double first_frequency_ = 0;
  double spacing_ = 0;
  std::map<std::size_t, std::size_t> places_;  ///< Of the rows, by their numbers.
  std::vector<Sample> spectra_;                ///< [place][channel of the run]
  std::vector<double> lengths_;                ///< [place], in metres.
};

}  // namespace skymodel::commands
