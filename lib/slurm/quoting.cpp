#include "slurm/quoting.hpp"

#include "util/text.hpp"

namespace ml_task::slurm {

std::string quote(std::string_view text) {
  return replace_all(shell_quote(text), "\r", R"('$'\r'')");
}

std::string quote_path(std::string_view path) {
  return path.starts_with("~/") ? "~/" + quote(path.substr(2)) : quote(path);
}

std::string quote_for_directive(std::string_view text) {
  if (shell_quote(text) == text) {
    return std::string(text);
  }
  std::string quoted = "\"";
  for (const char letter : text) {
    quoted += letter == '"' || letter == '\\' ? "\\" : "";
    quoted += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return quoted + '"';
}

}  // namespace ml_task::slurm
