#pragma once

#include <span>

#include "shell/shell_script.hpp"

// The parser behind read_script(). shell_script.cpp has the part that reads commands, and
// shell_words.cpp the part that reads words.

namespace ml_task::shell {

/// The word after `<<`, without its quotes. If it has any, bash expands nothing in the document.
struct EndWord {
  std::string text;
  bool is_quoted = false;
};

EndWord read_end_word(std::string_view written);

class Reader {
 public:
  /// Adds what it finds to `script`. `place` is what surrounds the text.
  Reader(std::string_view text, Place place, int depth, Script& script)
      : text_(text), place_(std::move(place)), depth_(depth), script_(script) {}

  /// Reads to the end of the text, or past the `)` that closes a group.
  void read_commands(bool is_in_group);

 private:
  /// A word as written, with the indexes of its places in the script.
  struct Word {
    std::string_view text;
    std::size_t first_place = 0;
    std::size_t end_place = 0;
  };

  /// The command that is being read.
  struct Draft {
    Command command;
    std::vector<Word> words;
    bool is_in_test = false;     ///< within `[[ … ]]`
    bool is_in_pattern = false;  ///< before the `)` of a `case` branch
  };

  struct PendingDocument {
    std::size_t index = 0;
    bool is_literal = false;
  };

  /// While it lives, it changes how the text being read is quoted, and what it is used for.
  class Scope {
   public:
    Scope(Reader& reader, Syntax syntax, Use use);
    Scope(Reader& reader, Syntax syntax) : Scope(reader, syntax, reader.place_.use) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Reader& reader_;
    Syntax syntax_;
    Use use_;
  };

  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  [[nodiscard]] bool next_is(std::string_view text) const { return rest().starts_with(text); }
  [[nodiscard]] bool next_is_any(std::string_view letters) const;
  [[nodiscard]] bool is_done() const { return at_ == text_.size(); }
  /// Moves on, and notes a place for each value_mark on the way.
  void advance(std::size_t size);
  /// Moves past `text` and returns true, if it comes next.
  bool take(std::string_view text);

  bool read_operator(Draft& draft);
  void read_subshell(Draft& draft);
  void read_redirection();
  void read_command_word(Draft& draft);
  void end_command(Draft& draft, std::string_view ending);
  void mark_uses(std::span<const Word> words);
  void mark_use(const Word& word, Use use);
  void note_here_document();
  void read_here_document_body(const PendingDocument& pending, std::size_t size);
  void read_here_documents();

  Word read_word(bool may_assign);
  void read_array();
  void read_piece();
  void read_quoted_piece();
  void read_dollar();
  void read_braces();
  void read_brace_word(Syntax syntax, Use use, std::string_view ends);
  void read_substitution();
  void read_backticks();
  void read_balanced(char open, char close);
  void read_expression(char open, char close, Use use);
  bool read_arithmetic();

  std::string_view text_;
  std::size_t at_ = 0;
  Place place_;
  int depth_;
  std::vector<PendingDocument> pending_;
  Script& script_;
};

inline constexpr std::string_view name_letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

}  // namespace ml_task::shell
