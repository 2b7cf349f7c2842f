#pragma once

#include <stdexcept>
#include <string>

namespace skymodel {

enum class ErrorKind {
  usage,        ///< An option or argument is wrong, whatever the files hold.
  input,        ///< A file, model or array is damaged or inconsistent.
  unsupported,  ///< The input is valid, but skymodel cannot predict it.
  system,       ///< The operating system refused: a missing file, a full disk.
  device,       ///< A GPU is missing or failed.
  accuracy,     ///< Verification found an error beyond the accuracy asked for.
};

/// What skymodel throws. The message names the place, the bad value and the remedy.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace skymodel
