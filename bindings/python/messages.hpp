#pragma once

#include <stdexcept>

#include "bindings/python/bindings.hpp"
#include "core/base/warning.hpp"

// Errors and warnings pass through _messages.py, which gives them codes and Python's names.

namespace skymodel::python {

/// Becomes a TypeError.
struct WrongType : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void translate_errors();

/// These take the GIL, and throw if Python's filters make the warning an error.
void warn(const std::string& code, const std::string& text);
void warn_of(const Warnings& warnings);

}  // namespace skymodel::python
