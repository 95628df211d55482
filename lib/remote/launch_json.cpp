#include "remote/launch_json.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/json.hpp"
#include "util/loopback.hpp"

namespace ml_task::remote {
namespace {

struct Token {
  std::size_t begin = 0;
  std::string_view text;
  int depth = 0;  ///< a bracket counts as outside itself
};

/// The strings and brackets of JSON that may have comments and trailing commas.
std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//")) {
      at = std::min(text.find('\n', at), text.size());
    } else if (rest.starts_with("/*")) {
      at = std::min(text.find("*/", at + 2), text.size()) + 1;
    } else if (rest[0] == '"') {
      std::size_t end = 1;
      while (end < rest.size() && rest[end] != '"') {
        end += rest[end] == '\\' ? 2 : 1;
      }
      tokens.push_back({at, rest.substr(0, end + 1), depth});
      at += end;
    } else if (rest[0] == '{' || rest[0] == '[') {
      tokens.push_back({at, rest.substr(0, 1), depth++});
    } else if (rest[0] == '}' || rest[0] == ']') {
      if (--depth < 0) {
        return {};
      }
      tokens.push_back({at, rest.substr(0, 1), depth});
    }
  }
  return depth == 0 ? tokens : std::vector<Token>();
}

}  // namespace

Json attach_configuration(int port, const Path& local_root, const std::string& remote_root) {
  return {{"name", "ml_task: attach"},
          {"type", "debugpy"},
          {"request", "attach"},
          {"connect", {{"host", loopback_address}, {"port", port}}},
          {"pathMappings",
           Json::array({{{"localRoot", local_root.native()}, {"remoteRoot", remote_root}}})}};
}

std::string with_configuration(const std::string& launch_json, const Json& configuration) {
  std::string text = trim(launch_json).empty()
                         ? "{\n  \"version\": \"0.2.0\",\n  \"configurations\": [\n  ]\n}\n"
                         : launch_json;
  const std::vector<Token> tokens = tokens_of(text);
  const auto key = std::ranges::adjacent_find(tokens, [](const Token& first, const Token& next) {
    return first.depth == 1 && first.text == "\"configurations\"" && next.text == "[";
  });
  if (key == tokens.end()) {
    throw Error(ErrorKind::Invalid,
                "launch.json has no `configurations` list, or its brackets do not match",
                "mend it, or leave out `--vscode` and paste the configuration yourself");
  }
  const std::string new_line = contains(text, "\r\n") ? "\r\n    " : "\n    ";
  const std::string ours = replace_all(to_indented_json(configuration), "\n", new_line);
  const std::string name = to_compact_json(configuration["name"]);
  const auto first = key + 2;
  std::size_t item_begin = 0;
  bool is_ours = false;
  for (auto token = first; token->depth >= 2; ++token) {
    is_ours = is_ours || (token->depth == 3 && token->text == name && token[-1].text == "\"name\"");
    item_begin = token->depth == 2 && token->text == "{" ? token->begin : item_begin;
    if (is_ours && token->depth == 2) {
      return text.replace(item_begin, token->begin + 1 - item_begin, ours);
    }
  }
  return text.insert(key[1].begin + 1, new_line + ours + (first->depth >= 2 ? "," : ""));
}

}  // namespace ml_task::remote
