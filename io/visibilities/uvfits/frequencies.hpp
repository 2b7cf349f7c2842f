#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/fits/fits_file.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::uvfits {

/// An axis of a row's data.
struct Axis {
  double at(std::size_t index, double step) const {
    return value + (static_cast<double>(index) + 1 - pixel) * step;
  }

  std::size_t length = 1;
  std::size_t stride = 0;
  double value = 0;
  double increment = 1;
  double pixel = 1;
  bool has_increment = false;
  double rotation = 0;  ///< In degrees.
};

/// What a row's frequencies depend on.
struct Tuning {
  auto operator<=>(const Tuning&) const = default;

  long long frequency_id = 1;  ///< FREQSEL
  int source = 0;
  double subarray_offset = 0;  ///< Of its FREQ from the first subarray's.
};

/// The frequencies of a row are the sum of the FREQ axis, each IF's offset in AIPS FQ, its source's
/// FREQOFF in AIPS SU, and its subarray's offset.
class Frequencies {
 public:
  struct Window {
    auto operator<=>(const Window&) const = default;

    double offset = 0;       ///< From the FREQ axis's value.
    double step = 0;         ///< From one channel to the next.
    bool ambiguous = false;  ///< Its channels could run either way.
  };
  using Windows = std::vector<Window>;

  Frequencies() = default;
  /// If rows do not name their sources, `only_source` is the name of theirs.
  Frequencies(FitsFile& fits, const Axis& axis, std::size_t windows,
              const std::optional<std::string>& only_source);

  double reference() const { return axis_.value; }

  /// Whether they depend on FREQSEL or the source.
  bool vary() const { return by_id_.size() > 1 || !source_offsets_.empty(); }

  Windows windows_for(const Tuning& tuning) const;

  /// Gives `setup` its frequencies, widths and windows.
  void describe(const Windows& windows, SpectralSetup& setup) const;

 private:
  void read_windows(FitsFile& fits, std::size_t windows);
  void read_source_offsets(FitsFile& fits, std::size_t windows,
                           const std::optional<std::string>& only_source);

  Axis axis_;
  std::map<long long, Windows> by_id_;
  std::map<int, std::vector<double>> source_offsets_;  ///< For each IF, unless all are zero.
};

/// The most that AIPS FO shifts the frequencies by, for each source. Source 0 stands for all.
std::map<int, double> largest_doppler_offsets(FitsFile& fits, bool rows_name_sources);

}  // namespace skymodel::io::uvfits
