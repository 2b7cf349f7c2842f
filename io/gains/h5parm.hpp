#pragma once

#include <array>
#include <cmath>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/index_range.hpp"
#include "skymodel/sky_model.hpp"

// H5parm, the format in which LoSoTo, DP3 and WSClean keep calibration solutions.

namespace skymodel::io {

/// An axis that the file lacks is empty, and the table then holds for all of it.
struct SolutionAxes {
  /// Of [time][frequency][antenna][direction][polarisation]. An axis that is empty counts as 1.
  std::array<std::size_t, 5> shape() const {
    const auto extent = [](const auto& axis) { return axis.empty() ? 1 : axis.size(); };
    return {extent(times), extent(frequencies), extent(antennas), extent(directions),
            extent(polarisations)};
  }

  std::vector<double> times = {};        ///< Centres of cells: a Modified Julian Date in seconds.
  std::vector<double> frequencies = {};  ///< Centres of cells, in Hz.
  std::vector<std::string> antennas = {};
  std::vector<std::string> directions = {};     ///< Lists of patches, such as "[A]" or "[C,D]".
  std::vector<std::string> polarisations = {};  ///< Two for a diagonal, or four row by row.
};

/// In the order of SolutionAxes::shape(), whatever the file's.
struct SolutionValues {
  bool is_flagged(std::size_t index) const {
    return !(std::abs(weights[index]) > 0) || !std::isfinite(values[index]);
  }

  std::vector<double> values = {};
  std::vector<float> weights = {};
};

struct SolutionTable {
  std::string name = {};  ///< "phase000"
  std::string type = {};  ///< "phase"
  SolutionAxes axes = {};
  /// Why it cannot be read, which is an error only if it is used.
  std::string fault = {};
};

struct SolutionSet {
  struct Station {
    std::string name = {};
    std::array<double, 3> position = {};  ///< ITRF, in metres.
  };
  struct Source {
    std::string name = {};  ///< As in SolutionAxes::directions.
    Direction direction = {};
  };

  std::string name = "sol000";
  std::vector<Station> antennas = {};  ///< Only written: tables name their own.
  std::vector<Source> sources = {};
  std::vector<SolutionTable> tables = {};
  /// Only in a set that `peel` wrote: each --direction that it was given. Such a set holds exactly
  /// the gains that were subtracted, even where they are flagged.
  std::optional<std::vector<std::string>> peeled = {};
};

/// A text attribute of the set's group. It holds SolutionSet::peeled, each ended by a newline.
inline constexpr const char* peeled_attribute = "skymodel_peel";

bool is_h5parm(const std::filesystem::path& path);

/// Threads may share it. Errors name the file.
class H5parmReader {
 public:
  explicit H5parmReader(const std::filesystem::path& path);
  ~H5parmReader();

  const std::vector<SolutionSet>& sets() const;
  /// Some times of a table of one of those.
  SolutionValues read(const SolutionSet& set, const SolutionTable& table, IndexRange times) const;

 private:
  struct File;
  std::unique_ptr<File> file_;
};

/// Makes a file of one set, whose values can then be written cell by cell.
class H5parmWriter {
 public:
  H5parmWriter(const std::filesystem::path& path, const SolutionSet& set);
  ~H5parmWriter();

  /// The solutions at one time and frequency. `table` counts in SolutionSet::tables.
  void write(std::size_t table, std::size_t time, std::size_t frequency,
             const SolutionValues& solutions);
  void close();

 private:
  struct File;
  std::unique_ptr<File> file_;
};

}  // namespace skymodel::io
