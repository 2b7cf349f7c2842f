#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/base/fail.hpp"
#include "skymodel/sky_model.hpp"

// The checks of a component that those of images and whole models also use.

namespace skymodel {

template <typename... Args>
void require(bool valid, fmt::format_string<Args...> message, Args&&... args) {
  if (!valid) fail(ErrorKind::input, message, std::forward<Args>(args)...);
}

inline bool is_on_sky(const Position& position) {
  return position.l * position.l + position.m * position.m <= 1;
}

void validate_frequency(double frequency, std::string_view what);
void validate_spectrum(const Spectrum& spectrum, const Stokes& flux);

/// Checks that valid components have a flux at each of an observation's frequencies.
class SpectrumCheck {
 public:
  explicit SpectrumCheck(std::span<const double> frequencies);

  void validate(const Component& component);

 private:
  void require_listed(const Spectrum& spectrum);

  std::vector<double> frequencies_;  ///< Rising.
  std::vector<double> complete_;     ///< The latest list that had them all.
};

}  // namespace skymodel
