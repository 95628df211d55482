#include "task/rewrite.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/edit.hpp"
#include "task/task_keys.hpp"
#include "task/writer.hpp"
#include "util/error.hpp"

namespace ml_task {
namespace {

class RoleEditor {
 public:
  RoleEditor(const Node& role, std::vector<Edit>& edits)
      : role_(role),
        flavor_(*role.find("Flavor")),
        source_(flavor_.key_span.source),
        text_(source_->text),
        edits_(edits) {}

  void make_flexible(const ResourceSpec& spec) {
    Strings members;
    for (const Entry& entry : to_document(spec).entries) {
      members.push_back(
          fmt::format("{}: {}", key_text(entry.key),
                      entry.value.quoted ? quoted(entry.value.text) : entry.value.text));
    }
    const Span& value = flavor_.value.span;
    if (is_in_braces(flavor_)) {
      edits_.push_back({value, fmt::format("{}, {}: {{{}}}", quoted(custom_flavor),
                                           key_text("ResourceSpec"), join(members, ", "))});
      return;
    }
    const Span line = value.line();
    const std::string margin = (contains(text_, "\r\n") ? "\r\n" : "\n") +
                               std::string(flavor_.key_span.position().column - 1, ' ');
    edits_.push_back({value, quoted(custom_flavor)});
    edits_.push_back(
        {{source_, line.end, line.end},
         fmt::format("{0}ResourceSpec:{0}  {1}", margin, join(members, margin + "  "))});
  }

  void make_named(const std::string& id) {
    edits_.push_back({flavor_.value.span, quoted(id)});
    const Entry& spec = *role_.find("ResourceSpec");
    const std::size_t end = spec.value.span.text().starts_with('{')
                                ? text_.find('}', spec.value.span.end) + 1
                                : spec.value.span.end;
    const std::size_t before = text_.find_last_not_of(" \r\n", spec.key_span.begin - 1);
    if (!is_in_braces(spec) &&
        !contains(text_.substr(spec.key_span.line().begin,
                               spec.key_span.begin - spec.key_span.line().begin),
                  "-")) {
      remove_lines(spec.key_span.line().begin, end);
    } else if (text_[before] == ',') {
      edits_.push_back({{source_, before, end}, ""});
    } else {  // it comes first, and the next key takes its place
      edits_.push_back(
          {{source_, spec.key_span.begin, text_.find_first_not_of(", \r\n", end)}, ""});
    }
  }

 private:
  [[nodiscard]] bool is_in_braces(const Entry& entry) const {
    const std::size_t before = text_.find_last_not_of(" \r\n", entry.key_span.begin - 1);
    return role_.span.text().starts_with('{') || text_[before] == '{' ||
           (text_[before] == ',' && !contains(Span{source_, before, before}.line().text(), "#"));
  }

  static std::string quoted_like(const Span& model, const std::string& word) {
    const std::string quote(model.text().starts_with('"') || model.text().starts_with('\'')
                                ? model.text().substr(0, 1)
                                : "");
    return quote + word + quote;
  }
  [[nodiscard]] std::string quoted(const std::string& word) const {
    return quoted_like(flavor_.value.span, word);
  }
  [[nodiscard]] std::string key_text(const std::string& key) const {
    return quoted_like(flavor_.key_span, key);
  }

  /// Each with the line end before it. Lines that hold only a comment stay.
  void remove_lines(std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; at = std::min(text_.find('\n', at), text_.size()) + 1) {
      const Span line = Span{source_, at, at}.line();
      if (!trim(line.text()).starts_with('#')) {
        edits_.push_back(
            {{source_, at - (text_.substr(0, at).ends_with("\r\n") ? 2 : 1), line.end}, ""});
      }
    }
  }

  const Node& role_;
  const Entry& flavor_;
  SourcePtr source_;
  std::string_view text_;
  std::vector<Edit>& edits_;
};

}  // namespace

std::vector<Edit> edits_for_resources(const TaskFile& file, const Task& wanted) {
  std::vector<Edit> edits;
  std::vector<std::size_t> edited;  // roles that share a flavor through an anchor share its edit
  for (std::size_t i = 0; i < wanted.roles.size(); ++i) {
    const Node& node = file.document()["TaskRoleSpecs"].items[i];
    const Role& role = wanted.roles[i];
    if (role != file.task().roles[i] &&
        std::ranges::count(edited, node["Flavor"].span.begin) == 0) {
      edited.push_back(node["Flavor"].span.begin);
      role.spec() != nullptr ? RoleEditor(node, edits).make_flexible(*role.spec())
                             : RoleEditor(node, edits).make_named(role.flavor()->id);
    }
  }
  const TaskFile changed(make_source(file.source()->name, apply_edits(file.source(), edits)));
  if (changed.diagnostics().has_errors() || changed.task() != wanted) {
    throw Error(ErrorKind::Other,
                "its roles cannot be changed in place, perhaps because of anchors or tabs",
                "try `ml_task validate --fix` first, or write the sizes above yourself");
  }
  return edits;
}

}  // namespace ml_task
