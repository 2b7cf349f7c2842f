#include "bindings/c/boundary.hpp"

namespace {

/// Of a fixed size, so that a lack of memory can be reported too.
thread_local std::array<char, 8192> last_error = {};
thread_local const char* last_error_code = "";

}  // namespace

void skymodel::c::set_last_error(const char* code, std::string_view text) noexcept {
  last_error_code = code;
  last_error[text.copy(last_error.data(), last_error.size() - 1)] = '\0';
}

const char* skymodel_last_error() {
  return last_error.data();
}

const char* skymodel_last_error_code() {
  return last_error_code;
}

const char* skymodel_version() {
  return SKYMODEL_VERSION;
}
