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

}  // namespace ml_task
