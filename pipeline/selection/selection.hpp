#pragma once

#include <string>
#include <vector>

#include "core/base/limits.hpp"
#include "core/methods/engine.hpp"
#include "io/visibilities/visibility_file.hpp"
#include "pipeline/job_terms.hpp"
#include "pipeline/selection/fields.hpp"
#include "pipeline/selection/intervals.hpp"
#include "pipeline/selection/time_range.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

/// What is selected of one setup.
struct SetupSelection {
  std::vector<IndexRange> runs = {};  ///< Empty if nothing is.
  std::size_t channels = 0;           ///< In all the runs.
  std::size_t rows = 0;
  std::size_t first_field = 0;  ///< One that has selected rows in this setup.
};

/// The part of a file that gets the model, and how its numbers are to be understood.
class Selection {
 public:
  using RowVisitor = std::function<void(const RowLabel&, std::size_t)>;

  /// Throws if the field is ambiguous or nothing is selected. Surveys the rows only if their number
  /// does not follow from the description.
  Selection(BlockSource& source, const FileOptions& options);
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;

  /// Sets `terms`, which are none until then, and the horizon that a beam implies.
  void take_terms(const FileOptions& options);

  /// Whether a row gets the model, in the selected channels of its setup.
  bool takes(const RowLabel& row) const {
    return chosen_[row.field] && !(skip_autos && row.autocorrelation) && times.contains(row.time) &&
           (!row.setup || setups[*row.setup].channels > 0);
  }

  /// Surveys the file for the rows that it takes. Each comes with its number in the file.
  void visit_rows(const RowVisitor& visit) const;
  /// The same within some of the file's rows, which may be done while it is being read.
  void visit_rows(IndexRange part, const RowVisitor& visit) const;
  void visit_rows_without_uvw(const RowVisitor& visit) const;

  /// Every row, selected or not.
  void survey(const std::function<void(const RowLabel&)>& visit) const { source_.survey(visit); }

  std::vector<Antenna> read_antennas() const { return source_.read_antennas(); }

  bool is_read_here(std::size_t row) const { return source_.reads(row); }

  /// The selected channels' entries, from one of the setup's lists.
  template <typename T>
  std::vector<T> selected(std::size_t setup, std::vector<T> SpectralSetup::*list) const {
    std::vector<T> result;
    const std::vector<T>& all = description.setups[setup].*list;
    if (all.empty()) return result;
    for (const auto [first, count] : setups[setup].runs) {
      result.insert(result.end(), all.data() + first, all.data() + first + count);
    }
    return result;
  }

  /// The same for several setups, one after another.
  std::vector<double> across(const std::vector<std::size_t>& some,
                             std::vector<double> SpectralSetup::*list) const;

  /// Whether any setup with selected rows has a correlation that passes `test`.
  bool has_correlation(const std::function<bool(Correlation)>& test) const;

  /// Where offsets are measured from, if that is one direction for every selected row.
  std::optional<Direction> sole_centre() const;

  struct Middle {
    std::size_t setup;
    double frequency;
  };
  /// Between two receivers' bands there may be no beam, so there it is the nearest channel.
  Middle middle_of_band() const;

  /// Whether a horizon was given that can leave something out.
  bool has_horizon() const;
  /// Whether any of the fields is drifting.
  bool drifts() const;
  /// Whether there are several setups, and each row has only one.
  bool has_rows_by_setup() const { return cells < rows * channels; }

  const Description& description;
  PolConvention convention;
  Smearing smearing;
  Intervals intervals;
  std::optional<double> horizon;  ///< In radians, if one was given or a beam implies one.
  bool horizon_is_implied = false;
  JobTerms terms{*this};
  std::optional<double> model_scale;
  /// The other options that change the model, each in one spelling: "--horizon 0".
  std::vector<std::string> model_options;
  std::vector<const Field*> named_fields;  ///< Empty if every field was asked for.
  std::vector<int> windows;                ///< Ascending. Empty if every window was asked for.
  TimeRange times;
  bool skip_autos;

  std::vector<const Field*> fields;    ///< Those with selected rows.
  std::vector<SetupSelection> setups;  ///< For each of the description's.
  std::size_t rows = 0;
  std::size_t channels = 0;  ///< Of all the setups.
  std::size_t cells = 0;
  double lowest_frequency = limits::frequency_hz;
  double highest_frequency = 0;

 private:
  void visit_if_taken(const RowLabel& row, std::size_t number, const RowVisitor& visit) const;
  void take_model_options(const FileOptions& options);
  void choose_channels();
  void count_rows();
  [[noreturn]] void fail_as_empty() const;

  BlockSource& source_;
  std::vector<bool> chosen_;  ///< For each of the description's fields.
};

/// Whether the field's uvw are fixed to the ground, so that the sky moves through them.
inline bool is_drifting(const Field& field) {
  return field.phasing == Phasing::unprojected || field.phasing == Phasing::drift_scan;
}

std::string_view to_string(Phasing phasing);
std::string_view to_string(PolConvention convention);

}  // namespace skymodel::io
