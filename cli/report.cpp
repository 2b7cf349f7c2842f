#include "cli/report.hpp"

#include <nlohmann/json.hpp>

namespace skymodel::cli {

std::string Report::json() const {
  using Json = nlohmann::ordered_json;
  const auto to_json = []<typename T>(const T& value) {
    if constexpr (std::is_same_v<T, std::monostate>) {
      return Json();
    } else {
      return Json(value);
    }
  };
  Json object = Json::object();
  for (const auto& [key, value] : values_) {
    object[Json::json_pointer("/" + key)] = std::visit(to_json, value);
  }
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace skymodel::cli
