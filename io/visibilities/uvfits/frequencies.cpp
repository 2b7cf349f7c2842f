#include "io/visibilities/uvfits/frequencies.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "io/visibilities/uvfits/table.hpp"

namespace skymodel::io::uvfits {

std::map<int, double> largest_doppler_offsets(FitsFile& fits, bool rows_name_sources) {
  std::map<int, double> largest;
  for (int hdu = 2; hdu <= fits.hdu_count(); ++hdu) {
    const Table table(fits, "AIPS FO", hdu);
    hdu = table.hdu();
    if (table.rows() > 0 && !table.has("DOPPOFF")) return {{0, INFINITY}};
    for (long long row = 1; row <= table.rows(); ++row) {
      const double id =
          rows_name_sources && table.has("SOURCE ID") ? table.number("SOURCE ID", row) : 0;
      double& most = largest[id > 0 && id < 1e9 ? static_cast<int>(id) : 0];
      for (const double offset : table.optional_numbers("DOPPOFF", row)) {
        most = std::fmax(most, std::abs(offset));
      }
    }
  }
  return largest;
}

Frequencies::Frequencies(FitsFile& fits, const Axis& axis, std::size_t windows,
                         const std::optional<std::string>& only_source)
    : axis_(axis) {
  read_windows(fits, windows);
  read_source_offsets(fits, windows, only_source);
}

void Frequencies::read_windows(FitsFile& fits, std::size_t windows) {
  const Table table(fits, "AIPS FQ");
  if (table.rows() == 0) {
    if (windows > 1) fail(ErrorKind::input, "its {} IFs need AIPS FQ, which is missing", windows);
    by_id_[1] = {{0, axis_.increment}};
  }
  if (static_cast<std::size_t>(table.rows()) > limits::channels / windows) {
    fail(ErrorKind::input, "AIPS FQ has more than {} IFs in all, the limit", limits::channels);
  }
  for (long long row = 1; row <= table.rows(); ++row) {
    const long long id = table.rows() == 1 ? 1 : std::llround(table.number("FRQSEL", row));
    if (by_id_.contains(id)) fail(ErrorKind::input, "AIPS FQ has FRQSEL {} twice", id);
    const auto offsets = table.numbers("IF FREQ", row, windows);
    const auto widths = table.numbers("CH WIDTH", row, windows);
    const auto sidebands = table.has("SIDEBAND") ? table.numbers("SIDEBAND", row, windows) : widths;
    for (std::size_t window = 0; window < windows; ++window) {
      // CH WIDTH is a float. Where it is the axis's step, the header has more digits of it.
      const double step = axis_.increment;
      const bool same = std::abs(widths[window] - step) <= std::abs(step) * 0x1p-23;
      by_id_[id].push_back({offsets[window], same ? step : widths[window],
                            axis_.length > 1 && sidebands[window] < 0 && widths[window] > 0});
    }
  }
}

void Frequencies::read_source_offsets(FitsFile& fits, std::size_t windows,
                                      const std::optional<std::string>& only_source) {
  const Table table(fits, "AIPS SU");
  const auto offsets_in = [&](long long row) {
    std::vector<double> offsets = table.optional_numbers("FREQOFF", row);
    if (!any_set(offsets)) return std::vector<double>();
    if (offsets.size() == 1) return std::vector(windows, offsets.front());
    return table.numbers("FREQOFF", row, windows);
  };
  std::vector<long long> own_rows;
  for (long long row = 1; row <= table.rows(); ++row) {
    if (auto offsets = offsets_in(row); !offsets.empty()) {
      source_offsets_[static_cast<int>(std::llround(table.number("ID. NO.", row)))] = offsets;
    }
    if (only_source && table.has("SOURCE") && table.text("SOURCE", row) == *only_source) {
      own_rows.push_back(row);
    }
  }
  if (!only_source || source_offsets_.empty()) return;

  if (table.rows() == 1) own_rows = {1};
  if (own_rows.size() != 1) {
    fail(
        ErrorKind::input,
        "AIPS SU has a FREQOFF, but the rows have no SOURCE parameter, and OBJECT is {}; set it to "
        "the name of their source",
        quote(*only_source));
  }
  source_offsets_.clear();
  if (auto offsets = offsets_in(own_rows.front()); !offsets.empty()) source_offsets_[0] = offsets;
}

Frequencies::Windows Frequencies::windows_for(const Tuning& tuning) const {
  const auto found = by_id_.size() == 1 ? by_id_.begin() : by_id_.find(tuning.frequency_id);
  if (found == by_id_.end()) {
    fail(ErrorKind::input, "a row has the FREQSEL {}, which is not in AIPS FQ",
         tuning.frequency_id);
  }
  Windows windows = found->second;
  const auto source = source_offsets_.find(tuning.source);
  for (std::size_t index = 0; index < windows.size(); ++index) {
    Window& window = windows[index];
    window.offset += tuning.subarray_offset;
    if (source != source_offsets_.end()) window.offset += source->second[index];
    if (!std::isfinite(window.offset + window.step)) {
      fail(ErrorKind::input, "IF {} has no finite frequency; check AIPS FQ, and FREQOFF in AIPS SU",
           index + 1);
    }
    if (window.ambiguous) {
      fail(ErrorKind::unsupported,
           "IF {} has a lower SIDEBAND and a positive CH WIDTH in AIPS FQ, so its channels could "
           "run either way",
           index + 1);
    }
  }
  return windows;
}

void Frequencies::describe(const Windows& windows, SpectralSetup& setup) const {
  for (std::size_t index = 0; index < windows.size(); ++index) {
    const Window& window = windows[index];
    for (std::size_t channel = 0; channel < axis_.length; ++channel) {
      setup.frequencies.push_back(axis_.at(channel, window.step) + window.offset);
      setup.widths.push_back(std::abs(window.step));
      setup.windows.push_back(static_cast<int>(index) + 1);
    }
  }
  // FITS gives an axis with no CDELT a step of 1, which is no channel's width.
  if (std::ranges::count(setup.widths, 1.0) > 0 && !axis_.has_increment) setup.widths.clear();
}

}  // namespace skymodel::io::uvfits
