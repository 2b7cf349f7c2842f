#pragma once

#include <map>
#include <string>
#include <tuple>

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io {

class Selection;

/// The time that each row is an average over, for time smearing.
class Intervals {
 public:
  /// The file's own.
  Intervals() = default;
  /// `option` is FileOptions::smearing_interval. For "spacing", this surveys the rows.
  Intervals(std::string_view option, BlockSource& source);

  /// In seconds. Zero if the file's is missing or absurd.
  double of(const RowLabel& row) const;

  /// The option in one spelling, for the history. Empty for the file's own.
  const std::string& option() const { return option_; }

 private:
  /// A setup and two antennas.
  using Key = std::tuple<std::size_t, std::int32_t, std::int32_t>;

  void measure_spacings(BlockSource& source);

  std::string option_;
  double usual_ = 0;
  bool by_setup_ = false;
  std::map<Key, double> spacings_;
};

/// Empty for "spacing". Throws if `option` is neither that nor a number of seconds.
std::optional<double> smearing_seconds(std::string_view option);

/// Surveys the selected rows for integration times that do not fit their times.
std::optional<Warning> doubt_about_intervals(const Selection& selection);

}  // namespace skymodel::io
