#include "document/parse.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/look_alikes.hpp"
#include "document/syntax_error.hpp"
#include "document/tab_indents.hpp"
#include "document/yaml_reader.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

std::optional<Diagnostic> check_encoding(const SourcePtr& source) {
  const std::string_view text = source->text;
  if (const std::optional<std::size_t> bad = find_invalid_utf8(text)) {
    return Diagnostic{.code = "encoding",
                      .message = "the file is not UTF-8 text; it may be GBK or Latin-1",
                      .span = {source, *bad, *bad + 1},
                      .help = "save it as UTF-8; for GBK, `iconv -f GBK -t UTF-8` converts it"};
  }
  // Such bytes mean a binary file, or UTF-16 without its mark.
  const auto* const control =
      std::ranges::find_if(text, [](unsigned char byte) { return byte < '\t'; });
  if (control != text.end()) {
    const std::size_t at = control - text.begin();
    return Diagnostic{.code = "encoding",
                      .message = fmt::format("the file holds the control character {:#04x}",
                                             static_cast<int>(*control)),
                      .span = {source, at, at + 1},
                      .help = "remove it, or save the file as plain UTF-8 text"};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Node> parse_yaml(const SourcePtr& source, Diagnostics& diagnostics) {
  if (std::optional<Diagnostic> problem = check_encoding(source)) {
    diagnostics.add(std::move(*problem));
    return std::nullopt;
  }
  const std::vector<Diagnostic> problems = find_look_alikes(source);
  for (const Diagnostic& problem : problems) {
    diagnostics.add(problem);
  }
  if (!problems.empty()) {
    return std::nullopt;
  }
  try {
    if (std::optional<Node> document = read_tab_indented(source, diagnostics)) {
      return document;
    }
    return read_yaml(source);
  } catch (SyntaxError& error) {
    diagnostics.add(std::move(error.diagnostic));
    return std::nullopt;
  }
}

}  // namespace ml_task
