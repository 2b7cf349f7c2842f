#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

// Whole rows, keywords and cells of casacore's other tables, such as CASA's models, in plain
// types. Any exception may pass through.

namespace skymodel::io::ms {

/// The fields of nested records, under names such as "coords/direction0/crval".
struct Record {
  /// Of a complex value, the real part.
  std::map<std::string, std::vector<double>, std::less<>> numbers;
  std::map<std::string, std::vector<std::string>, std::less<>> texts;
};

Record read_keywords(const std::filesystem::path& folder);

void read_records(const std::filesystem::path& folder,
                  const std::function<void(const Record&)>& take);

/// Of the array in a column's first row, with the fastest axis first.
std::vector<long long> first_cell_shape(const std::filesystem::path& folder,
                                        const std::string& column);

/// It may hold floats or Booleans.
std::vector<float> read_first_cell(const std::filesystem::path& folder, const std::string& column);

}  // namespace skymodel::io::ms
