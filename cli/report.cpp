#include "cli/report.hpp"

#include <nlohmann/json.hpp>

namespace skymodel::cli {

void Report::left_out(std::size_t components, double flux) {
  set("components_left_out", components);
  set("flux_left_out", flux);
  if (components > 0) line("left out", "{}, {:.6g} Jy", counted(components, "component"), flux);
}

std::string Report::json() const {
  using Json = nlohmann::ordered_json;
  Json object = {{"version", SKYMODEL_VERSION}};
  for (const auto& [key, value] : values_) {
    object[Json::json_pointer("/" + key)] =
        std::visit([](const auto& it) { return Json(it); }, value);
  }
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace skymodel::cli
