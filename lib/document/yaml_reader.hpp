#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "document/source.hpp"

struct yaml_event_s;
struct yaml_parser_s;

namespace ml_task {

struct YamlEvent {
  enum class Kind { Scalar, Alias, ListStart, MappingStart, CollectionEnd, DocumentEnd, End };

  Kind kind = Kind::End;
  std::string_view value;
  std::string_view anchor;  ///< that it defines, or that an alias refers to
  bool is_plain = false;    ///< a scalar with no quotes, block sign or tag
  std::size_t begin = 0;    ///< in the source, at any anchor or tag
  std::size_t end = 0;
};

/// libyaml's events, placed in bytes. It also takes what libyaml refuses although the meaning is
/// plain: a tab before a comment, on an empty line or after a dash; the escape `\'`; and control
/// characters and Unicode's line separators, as ordinary text.
class YamlReader {
 public:
  /// The source must be UTF-8.
  explicit YamlReader(SourcePtr source);
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader();

  /// Its texts last until the next call. Throws SyntaxError.
  YamlEvent next();

 private:
  /// The parser is shown another character in place of one that it would refuse or misread.
  struct StandIn {
    std::string original;
    std::string shown;
  };

  void hide_barred_characters();
  void start();
  /// Leaves libyaml's next event in `event_`.
  void advance();
  /// Changes the text at which the parser has failed, if that is harmless.
  bool mend();
  /// libyaml counts characters.
  [[nodiscard]] Span span_at(std::size_t character) const;
  [[nodiscard]] std::size_t offset_of(std::size_t character) const;

  SourcePtr source_;
  std::string text_;                    ///< what the parser gets
  std::vector<std::uint32_t> offsets_;  ///< of its characters in the source; empty if one to one
  std::vector<StandIn> stand_ins_;
  std::string restored_value_;
  std::unique_ptr<yaml_parser_s> parser_;
  std::unique_ptr<yaml_event_s> event_;
  std::size_t events_read_ = 0;
  std::size_t bytes_read_again_ = 0;
  Span last_quoted_;
};

}  // namespace ml_task
