#include "task/template_text.hpp"

namespace ml_task {

void visit_values(const Key& key, Node& node, const ValueVisitor& visit) {
  if (node.kind == Node::Kind::List) {
    for (Node& item : node.items) {
      visit_values(key, item, visit);
    }
  } else if (key.type != ValueType::Mapping) {
    visit(key, node);
  } else {
    for (Entry& entry : node.entries) {
      if (const Key* const member = key.member(entry.key)) {
        visit_values(*member, entry.value, visit);
      }
    }
  }
}

bool is_command(const Key& key) {
  return key.name == "Entrypoint" || key.name == "Args";
}

std::string_view name_at(std::string_view text) {
  constexpr std::string_view name_letters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  const std::string_view name = text.substr(0, text.find_first_not_of(name_letters));
  return is_identifier(name) ? name : "";
}

}  // namespace ml_task
