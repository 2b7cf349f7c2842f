#include "bindings/c/arguments.hpp"
#include "engine/options.hpp"

struct skymodel_plan {
  skymodel::Predictor predictor;
  skymodel::c::Axes axes;
};

namespace skymodel::c {
namespace {

int apply(const skymodel_plan* plan, void (Predictor::*operation)(const VisibilityBlock&) const,
          const skymodel_block* block) {
  return guarded([&] {
    const auto& [predictor, axes] = required(plan, "the plan");
    (predictor.*operation)(block_from(block, axes));
  });
}

std::string description_of(const Predictor& predictor) {
  std::string text = fmt::format("{} on {}\n", to_string(predictor.method()), predictor.device());
  for (const std::string& step : predictor.explain().steps) text += "step: " + step + '\n';
  for (const std::string& warning : predictor.warnings()) text += "warning: " + warning + '\n';
  return text;
}

}  // namespace
}  // namespace skymodel::c

namespace c = skymodel::c;

int skymodel_plan_create(skymodel_plan** plan, const skymodel_model* model,
                         const skymodel_observation* observation, const skymodel_options* options) {
  return c::guarded([&] {
    c::required(plan, "the plan's address") = nullptr;
    const skymodel::Observation observed = c::observation_from(observation);
    *plan =
        new skymodel_plan{{c::required(model, "the model").sky, observed, c::options_from(options)},
                          c::Axes(observed)};
  });
}

void skymodel_plan_destroy(skymodel_plan* plan) {
  delete plan;
}

int skymodel_plan_set_model(skymodel_plan* plan, const skymodel_model* model) {
  return c::guarded([&] {
    c::required(plan, "the plan").predictor.set_model(c::required(model, "the model").sky);
  });
}

int skymodel_plan_describe(const skymodel_plan* plan, const char** text) {
  return c::guarded([&] {
    thread_local std::string description;
    description = c::description_of(c::required(plan, "the plan").predictor);
    c::required(text, "the text's address") = description.c_str();
  });
}

int skymodel_predict(const skymodel_plan* plan, const skymodel_block* block) {
  return c::apply(plan, &skymodel::Predictor::predict, block);
}

int skymodel_subtract(const skymodel_plan* plan, const skymodel_block* block) {
  return c::apply(plan, &skymodel::Predictor::subtract, block);
}

int skymodel_add(const skymodel_plan* plan, const skymodel_block* block) {
  return c::apply(plan, &skymodel::Predictor::add, block);
}
