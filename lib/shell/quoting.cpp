#include "shell/quoting.hpp"

#include "util/text.hpp"

namespace ml_task {

std::string shell_quote(std::string_view text) {
  constexpr std::string_view plain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_@%+=:,./-";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(text);
  }
  return "'" + replace_all(text, "'", R"('\'')") + "'";
}

std::string batch_quote(std::string_view text) {
  return replace_all(shell_quote(text), "\r", R"('$'\r'')");
}

std::string batch_quote_path(std::string_view path) {
  return path.starts_with("~/") ? "~/" + batch_quote(path.substr(2)) : batch_quote(path);
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) {
      escaped += '\\';
    }
    escaped += letter;
  }
  return escaped;
}

}  // namespace ml_task
