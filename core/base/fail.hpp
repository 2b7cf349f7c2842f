#pragma once

#include <utility>

#include <fmt/core.h>

#include "skymodel/error.hpp"

namespace skymodel {

template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(kind, fmt::format(message, std::forward<Args>(args)...));
}

/// Runs `work`, and puts "`place`: " in front of any Error from it.
template <typename Work>
decltype(auto) at_place(std::string_view place, Work&& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", place, error.what());
  }
}

}  // namespace skymodel
