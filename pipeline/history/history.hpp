#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/methods/engine.hpp"
#include "io/sky/model_file.hpp"
#include "pipeline/selection/selection.hpp"

// The record of what has been subtracted. Users' files hold these lines and fingerprints, so
// neither may change: docs/internals/history-format.md gives their form.

namespace skymodel::io {

/// Depends on the components alone, and not on their order, their names or how the file was saved.
/// That of two models together is the sum of theirs.
std::uint64_t fingerprint_value(const ModelFile& model, int threads = 1);

/// The same, as sixteen hexadecimal digits.
std::string fingerprint(const ModelFile& model);

/// The fingerprints of the components that are used, and of all in their file.
struct ModelMark {
  bool operator==(const ModelMark&) const = default;

  std::uint64_t part = 0;
  std::uint64_t whole = 0;
};

/// A spectral window, by its id and its lowest and highest channel in whole Hz.
struct WindowMark {
  bool operator==(const WindowMark&) const = default;

  double id = 0;
  double lowest = 0;
  double highest = 0;
};

/// In order of id.
std::vector<WindowMark> windows_in(const Description& file);

/// Begins the setting of `peel`, whose gains are a result and not an option.
inline constexpr std::string_view solve_setting_start = "solve=";

/// One model, applied to one selection.
struct HistoryEntry {
  bool operator==(const HistoryEntry& other) const;
  bool covers(const Field& other) const;

  Operation operation = Operation::subtract;
  ModelMark model = {};
  std::string field = {};
  PolConvention convention = PolConvention::average;
  Smearing smearing = {};
  std::vector<WindowMark> windows = {};  ///< Empty: all.
  TimeRange times = {};
  bool skip_autos = false;
  bool rest_kept = false;  ///< A prediction that left the other rows as they were.
  bool some_rows = false;  ///< It may not be true of every row that it covers.
  ImageFingerprint image = {};
  std::vector<std::string> model_options = {};  ///< As in Selection.
  std::vector<TermMark> terms = {};
  std::vector<std::string> settings = {};  ///< As settings_of() gives them.
};

/// What else tells one run's result from another's, though an `add` need not repeat it. It
/// follows the given `settings`.
std::vector<std::string> settings_of(Operation operation, std::size_t models,
                                     const Selection& selection, const FileOptions& options,
                                     std::vector<std::string> settings);

/// The text of an entry for each field that was named, or of one for all. It is one line, and one
/// more for each thing that is out of the ordinary.
std::vector<std::string> entry_texts(Operation operation, const ModelFile& model,
                                     const ModelMark& mark, const Selection& selection,
                                     const std::vector<std::string>& settings);

std::vector<HistoryEntry> entries_in(std::string_view history);

/// The lines of a history that skymodel wrote.
std::vector<std::string_view> records_in(std::string_view history);

/// Stokes I, each component's at its reference frequency.
double total_flux(const ModelFile& model);

}  // namespace skymodel::io
