#include "backends/volc/log_query.hpp"

#include <fmt/core.h>

namespace ml_task::volc {
namespace {

/// Returns why the search cannot safely stand inside brackets, or "" if it can.
std::string flaw_in(std::string_view search, bool has_escapes) {
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < search.size(); ++at) {
    const char letter = search[at];
    if (letter == '\\' && has_escapes) {
      if (++at == search.size()) {
        return "it ends with a backslash";
      }
    } else if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted) {
      continue;
    } else if (letter == '|') {
      return "it has a `|`, which would start an SQL statement";
    } else if (letter == '(') {
      ++depth;
    } else if (letter == ')') {
      if (depth == 0) {
        return "it has a `)` that closes nothing";
      }
      --depth;
    }
  }
  if (is_quoted) {
    return "it has a `\"` that is never closed";
  }
  return depth > 0 ? "it has a `(` that is never closed" : "";
}

}  // namespace

std::string query_text(const std::string& job_id, const LogQuery& query) {
  std::string text = fmt::format("__tag__mlp_customtask__:{} AND __tag__role_index__:{}", job_id,
                                 query.instance.index);
  if (trim(query.search).empty()) {
    return text;
  }
  // It must be sound whether or not the service takes a backslash for an escape at that place.
  for (const bool has_escapes : {true, false}) {
    if (const std::string flaw = flaw_in(query.search, has_escapes); !flaw.empty()) {
      throw Error(
          ErrorKind::Invalid,
          fmt::format("`{}` is not a whole query, because {}", query.search, flaw),
          R"sh(to look for such characters, put the text in double quotes: -c '"loss)"')sh");
    }
  }
  return fmt::format("{} AND ({})", text, query.search);
}

}  // namespace ml_task::volc
