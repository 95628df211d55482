#include "document/yaml_reader.hpp"

#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <sstream>

#include "document/syntax_error.hpp"
#include "document/yaml_events.hpp"
#include "document/yaml_text.hpp"

namespace ml_task {
namespace {

/// Each repair costs another pass over the text, so this limits the bytes of all passes together.
constexpr std::size_t max_bytes_parsed = 4 * max_document_bytes;

/// Throws YAML::Exception or SyntaxError.
Node parse_documents(const std::string& text, YamlEvents& events) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  while (parser.HandleNextDocument(events)) {
    // `events` keeps the first document, and refuses any other that is not empty.
  }
  return events.finish();
}

/// Inside brackets yaml-cpp may read to the end before it reports a value, and it takes 250 bytes
/// of memory for each byte. So longer and longer parts of a large text are parsed first, to find
/// early that it is over a limit.
void check_limits_in_steps(const SourcePtr& source, const std::string& text) {
  constexpr std::size_t step = 210'000;  // This holds more values than the limit allows.
  for (std::size_t size = step; size < text.size(); size += step) {
    const std::string part = text.substr(0, size);
    YamlEvents events(source, part);
    try {
      parse_documents(part, events);
    } catch (const SyntaxError& error) {
      if (error.diagnostic.code == too_large_code) {
        throw;
      }
    } catch (const YAML::Exception&) {
      continue;  // The cut may be the cause. If not, parsing the whole text will fail too.
    }
  }
}

/// yaml-cpp does not say where an unclosed quote opens. But it accepts one that runs to a final
/// line end, and YamlEvents then reports the quote's place.
bool end_text_inside_quote(std::string& text, const ParserFailure& failure) {
  if (failure.problem == YAML::ErrorMsg::DOC_IN_SCALAR) {
    text.resize(failure.place.begin);
    return true;
  }
  if (failure.problem == YAML::ErrorMsg::EOF_IN_SCALAR) {
    text += '\n';
    return true;
  }
  return false;
}

/// Returns true if it changed the text so that parsing it again may get further.
bool repair(std::string& text, const ParserFailure& failure) {
  return replace_harmless_tabs(text, failure.place.begin) || end_text_inside_quote(text, failure);
}

}  // namespace

Node read_yaml(const SourcePtr& source) {
  std::string text = text_for_parser(source->text);
  for (std::size_t parsed = text.size();; parsed += text.size()) {
    check_limits_in_steps(source, text);
    YamlEvents events(source, text);
    try {
      return parse_documents(text, events);
    } catch (const YAML::Exception& exception) {
      const ParserFailure failure = events.describe(exception);
      if (parsed > max_bytes_parsed || !repair(text, failure)) {
        throw SyntaxError(explain(failure));
      }
    }
  }
}

}  // namespace ml_task
