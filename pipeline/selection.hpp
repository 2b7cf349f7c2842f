#pragma once

#include <string>
#include <vector>

#include "core/limits.hpp"
#include "io/model/model_file.hpp"
#include "io/visibility_file.hpp"

namespace skymodel::io {

/// The part of a file that gets the model, and how its numbers are to be understood.
struct Selection {
  /// Throws if `field` is ambiguous, or chooses rows that cannot be predicted.
  Selection(const Description& file, const std::string& field,
            std::optional<PolConvention> requested);

  /// Throws if `model` cannot be predicted for some chosen field.
  void require_predictable(const ModelFile& model) const;

  Observation observation(std::size_t field, std::size_t band) const;

  bool everything() const { return fields.size() == description.fields.size(); }

  const Description& description;
  PolConvention convention;
  std::vector<const Field*> fields;
  std::vector<bool> chosen;  ///< For each of the description's fields.
  std::size_t rows = 0;
  std::size_t cells = 0;
  double lowest_frequency = limits::frequency_hz;
  double highest_frequency = 0;
};

/// 1 "3C273"
std::string to_string(const Field& field);

std::string_view to_string(Phasing phasing);
std::string_view to_string(PolConvention convention);

}  // namespace skymodel::io
