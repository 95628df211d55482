#pragma once

#include <string_view>

#include "cli/app/context.hpp"
#include "document/emit.hpp"
#include "util/json.hpp"

// Prints a command's result in the format that the user asked for.

namespace ml_task::cli {

inline void print_result(const Json& json, std::string_view text, const Context& context) {
  if (context.wants_json()) {
    print_json(json);
  } else {
    Terminal::print(text);
  }
}

/// Prints a task file as YAML or as JSON.
inline void print_document(const Node& document, const Context& context) {
  print_result(to_json(document), to_yaml(document), context);
}

}  // namespace ml_task::cli
