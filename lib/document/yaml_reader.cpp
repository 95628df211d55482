#include "document/yaml_reader.hpp"

#include <yaml.h>

#include <algorithm>
#include <set>

#include "document/outline.hpp"
#include "document/syntax_error.hpp"
#include "util/text.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

/// Each mend costs another pass, so their total work is bounded instead of their number.
constexpr std::size_t most_read_again = 4 * largest_document;

/// From here on there are more characters, none in common use, than a document has room for.
constexpr char32_t first_stand_in = 0x40000;

std::string_view text_of(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

bool is_layout(char32_t code) {
  return code == '\n' || code == '\r' || code == '\t';
}

bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
}

std::vector<std::uint32_t> character_offsets(std::string_view text) {
  std::vector<std::uint32_t> offsets;
  offsets.reserve(text.size());
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    if (starts_character(text[at])) {
      offsets.push_back(at);
    }
  }
  return offsets;
}

/// Nothing for an event that says nothing of the content.
std::optional<YamlEvent> translate(const yaml_event_t& event) {
  using enum YamlEvent::Kind;
  switch (event.type) {
    case YAML_SCALAR_EVENT: {
      const auto& scalar = event.data.scalar;
      return YamlEvent{
          .kind = Scalar,
          .value = {reinterpret_cast<const char*>(scalar.value), scalar.length},
          .anchor = text_of(scalar.anchor),
          .is_plain = scalar.style == YAML_PLAIN_SCALAR_STYLE && scalar.tag == nullptr};
    }
    case YAML_ALIAS_EVENT:
      return YamlEvent{.kind = Alias, .anchor = text_of(event.data.alias.anchor)};
    case YAML_SEQUENCE_START_EVENT:
      return YamlEvent{.kind = ListStart, .anchor = text_of(event.data.sequence_start.anchor)};
    case YAML_MAPPING_START_EVENT:
      return YamlEvent{.kind = MappingStart, .anchor = text_of(event.data.mapping_start.anchor)};
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
      return YamlEvent{.kind = CollectionEnd};
    case YAML_DOCUMENT_END_EVENT:
      return YamlEvent{.kind = DocumentEnd};
    case YAML_STREAM_END_EVENT:
    case YAML_NO_EVENT:
      return YamlEvent{.kind = End};
    default:
      return std::nullopt;
  }
}

bool is_in_quotes(const yaml_event_t& event) {
  return event.type == YAML_SCALAR_EVENT &&
         (event.data.scalar.style == YAML_SINGLE_QUOTED_SCALAR_STYLE ||
          event.data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

}  // namespace

YamlReader::YamlReader(SourcePtr source)
    : source_(std::move(source)),
      text_(source_->text),
      parser_(std::make_unique<yaml_parser_t>()),
      event_(std::make_unique<yaml_event_t>()) {
  const auto is_usual = [](char byte) { return (byte >= ' ' && byte <= '~') || is_layout(byte); };
  if (!std::ranges::all_of(text_, is_usual)) {
    offsets_ = character_offsets(text_);
    hide_barred_characters();
  }
  start();
}

YamlReader::~YamlReader() {
  yaml_event_delete(event_.get());
  yaml_parser_delete(parser_.get());
}

YamlEvent YamlReader::next() {
  std::optional<YamlEvent> event;
  while (!event) {
    advance();
    event = translate(*event_);
  }
  event->begin = offset_of(event_->start_mark.index);
  event->end = offset_of(event_->end_mark.index);
  if (is_in_quotes(*event_)) {
    last_quoted_ = {source_, event->begin, event->end};
  }
  for (const StandIn& stand_in : stand_ins_) {
    event->value = restored_value_ = replace_all(event->value, stand_in.shown, stand_in.original);
  }
  return *event;
}

void YamlReader::hide_barred_characters() {
  std::set<char32_t> present;
  for (const std::uint32_t at : offsets_) {
    const char32_t code = first_character(std::string_view(text_).substr(at)).code;
    if (code >= first_stand_in || (is_barred_from_yaml(code) && !is_layout(code))) {
      present.insert(code);
    }
  }
  char32_t unused = first_stand_in;
  for (const char32_t code : present) {
    while (present.contains(unused)) {
      ++unused;
    }
    if (code < first_stand_in) {
      StandIn& added = stand_ins_.emplace_back();
      append_utf8(added.original, code);
      append_utf8(added.shown, unused++);
      text_ = replace_all(text_, added.original, added.shown);
    }
  }
}

void YamlReader::start() {
  if (yaml_parser_initialize(parser_.get()) == 0) {
    throw std::bad_alloc();
  }
  yaml_parser_set_encoding(parser_.get(), YAML_UTF8_ENCODING);
  yaml_parser_set_input_string(parser_.get(), reinterpret_cast<const yaml_char_t*>(text_.data()),
                               text_.size());
}

void YamlReader::advance() {
  ++events_read_;
  for (std::size_t wanted = 1; wanted > 0;) {
    yaml_event_delete(event_.get());
    if (yaml_parser_parse(parser_.get(), event_.get()) != 0) {
      --wanted;
    } else if (mend()) {
      yaml_parser_delete(parser_.get());
      start();
      wanted = events_read_;
    } else {
      throw SyntaxError(explain({.problem = parser_->problem == nullptr ? "" : parser_->problem,
                                 .place = span_at(parser_->problem_mark.index),
                                 .context = parser_->context == nullptr ? "" : parser_->context,
                                 .context_start = span_at(parser_->context_mark.index),
                                 .last_quoted = last_quoted_}));
    }
  }
}

bool YamlReader::mend() {
  bytes_read_again_ += text_.size();
  if (bytes_read_again_ > most_read_again) {
    return false;
  }
  const std::size_t character = parser_->problem_mark.index;
  const Span place = span_at(character);
  const std::vector<std::uint32_t> own_offsets = character_offsets(text_);
  if (character >= own_offsets.size()) {
    return false;
  }
  const std::size_t at = own_offsets[character];
  if (text_.compare(at, 2, "\\'") == 0 && contains(parser_->problem, "escape")) {
    if (offsets_.empty()) {
      offsets_ = own_offsets;
    }
    offsets_.erase(offsets_.begin() + static_cast<std::ptrdiff_t>(character));
    text_.erase(at, 1);
    return true;
  }
  // Only a tab that has been complained of is changed, so those inside scripts stay as written.
  const Span line = place.line();
  const std::string_view content = trim(line.text());
  const bool indents_content = !content.empty() && !content.starts_with('#') &&
                               trim(Span{source_, line.begin, place.begin}.text()).empty();
  if (text_[at] != '\t' || indents_content) {
    return false;
  }
  const std::size_t blanks = std::min(text_.find_first_not_of(" \t", at), text_.size()) - at;
  text_.replace(at, blanks, blanks, ' ');
  return true;
}

Span YamlReader::span_at(std::size_t character) const {
  return {source_, offset_of(character), offset_of(character)};
}

std::size_t YamlReader::offset_of(std::size_t character) const {
  if (offsets_.empty()) {
    return std::min(character, source_->text.size());
  }
  return character < offsets_.size() ? offsets_[character] : source_->text.size();
}

}  // namespace ml_task
