#pragma once

#include <array>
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
  /// A `code` must last as long as the program, as a literal does.
  Error(ErrorKind kind, const std::string& message, const char* code = nullptr)
      : std::runtime_error(message), kind_(kind), code_(code) {}

  ErrorKind kind() const noexcept { return kind_; }

  /// One of the manual's codes, which never change. For most errors it is the name of their kind.
  const char* code() const noexcept {
    constexpr std::array names = {"usage", "input", "unsupported", "system", "device", "accuracy"};
    return code_ != nullptr ? code_ : names[static_cast<std::size_t>(kind_)];
  }

 private:
  ErrorKind kind_;
  const char* code_;
};

}  // namespace skymodel
