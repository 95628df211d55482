#include "shell/shell_script.hpp"

#include <algorithm>
#include <utility>

#include "shell/shell_reader.hpp"

namespace ml_task::shell {
namespace {

bool is_any(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

bool is_assignment(std::string_view word) {
  const std::string name =
      replace_all(word.substr(0, word.find_first_of("[+=")), {&value_mark, 1}, "x");
  return is_identifier(name) && contains(word, "=");
}

bool may_be_digits(std::string_view word) {
  return std::ranges::all_of(
      word, [](char letter) { return letter == value_mark || (letter >= '0' && letter <= '9'); });
}

bool is_comparison(std::string_view word) {
  return is_any(word, {"-eq", "-ne", "-lt", "-le", "-gt", "-ge"});
}

bool is_keyword(std::string_view word) {
  return is_any(word, {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac",
                       "{", "}", "!", "time"});
}

struct HereDocumentSize {
  std::size_t body = 0;
  std::size_t end_word = 0;  ///< with the tabs before it; 0 if the document is never ended
};

/// Measures the here-document whose body `text` starts with.
HereDocumentSize measure_here_document(std::string_view text, const HereDocument& document,
                                       bool is_literal) {
  std::size_t at = 0;
  bool continues_line = false;
  while (at < text.size()) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    const std::size_t tabs =
        document.strips_tabs ? std::min(line.find_first_not_of('\t'), line.size()) : 0;
    const std::string_view content = line.substr(tabs);
    const bool ends_substitution =
        document.is_substituted && content.starts_with(document.end_word + ')');
    if (!continues_line && (content == document.end_word || ends_substitution)) {
      return {.body = at, .end_word = tabs + document.end_word.size()};
    }
    const std::size_t final_backslashes = line.size() - (line.find_last_not_of('\\') + 1);
    continues_line = !is_literal && final_backslashes % 2 == 1;
    at += line.size() + 1;
  }
  return {.body = text.size()};
}

}  // namespace

EndWord read_end_word(std::string_view written) {
  std::string text(written);
  std::erase_if(text,
                [](char letter) { return letter == '\'' || letter == '"' || letter == '\\'; });
  const bool is_quoted = text.size() != written.size();
  return {std::move(text), is_quoted};
}

void Reader::read_commands(bool is_in_group) {
  Draft draft;
  while (!is_done()) {
    if (take(" ") || take("\t") || take("\\\n")) {
      continue;
    }
    if (next_is("#")) {
      const Scope comment(*this, Syntax::Comment, Use::Text);
      advance(rest().find('\n'));
    } else if (take("\n")) {
      const bool goes_on =
          draft.is_in_test || (!draft.words.empty() && draft.words[0].text == "case");
      if (!goes_on) {
        end_command(draft, ";");
      }
      read_here_documents();
    } else if (is_in_group && !draft.is_in_pattern && !draft.is_in_test && take(")")) {
      break;
    } else if (next_is("<(") || next_is(">(") || !read_operator(draft)) {
      read_command_word(draft);
    }
  }
  end_command(draft, ";");
}

/// Returns false if a word comes next.
bool Reader::read_operator(Draft& draft) {
  if (!next_is_any(";&|()<>")) {
    return false;
  }
  if (draft.is_in_test || draft.is_in_pattern) {
    draft.is_in_pattern = draft.is_in_pattern && !next_is(")");
    advance(1);
    if (draft.is_in_test && next_is("#")) {  // within a regular expression
      advance(1);
    }
  } else if (next_is_any("<>") || next_is("&>")) {
    read_redirection();
  } else if (take(";;&") || take(";;") || take(";&")) {
    end_command(draft, ";");
    draft.is_in_pattern = true;
  } else if (read_arithmetic()) {
    draft.words.push_back({"(("});
    if (draft.words.front().text == "for") {
      end_command(draft, ";");
    }
  } else if (take("(")) {
    read_subshell(draft);
  } else {
    const std::string_view ending = rest().substr(0, next_is("&&") || next_is("||") ? 2 : 1);
    advance(next_is("|&") ? 2 : ending.size());
    end_command(draft, ending);
  }
  return true;
}

/// Reads the commands after a `(`, and the `)` that ends them.
void Reader::read_subshell(Draft& draft) {
  draft.words.clear();  // A word before the `(` is the name of a function that is being defined.
  end_command(draft, ";");
  const Scope group(*this, Syntax::Bare);
  read_commands(true);
  draft.command.keywords.emplace_back(")");
}

void Reader::read_redirection() {
  const bool is_document = next_is("<<") && !next_is("<<<");
  if (is_document) {
    note_here_document();
    return;
  }
  const bool is_reread = next_is(">&");
  const bool has_long_operator = take("<<<") || take("&>>") || take("&>") || take(">>") ||
                                 take(">&") || take("<&") || take(">|") || take("<>");
  if (!has_long_operator) {
    advance(1);
  }
  advance(rest().find_first_not_of(" \t"));
  const Word target = read_word(false);
  if (is_reread) {
    mark_use(target, Use::Reread);
  }
}

void Reader::read_command_word(Draft& draft) {
  const bool is_first = draft.words.empty();
  const Word word = read_word(is_first && !draft.is_in_pattern);
  if (draft.is_in_pattern && word.text != "esac") {
    return;
  }
  const std::string_view name = is_first ? word.text : draft.words.front().text;
  if (next_is_any("<>") && !draft.is_in_test && may_be_digits(word.text)) {  // as in `2>file`
    for (std::size_t i = word.first_place; i < word.end_place && name != "exec"; ++i) {
      script_.places[i].neighbour = Neighbour::Redirection;
    }
  } else if (is_first && is_keyword(word.text)) {
    draft.command.keywords.emplace_back(word.text);
    draft.is_in_pattern = false;
  } else if (is_first && is_assignment(word.text)) {
    draft.command.assignments.emplace_back(word.text);
  } else {
    draft.words.push_back(word);
    draft.is_in_test = name == "[[" && word.text != "]]";
    draft.is_in_pattern = name == "case" && draft.words.size() == 3;
    if (draft.is_in_pattern || (name == "function" && draft.words.size() == 2)) {
      end_command(draft, ";");
    }
  }
}

void Reader::end_command(Draft& draft, std::string_view ending) {
  mark_uses(draft.words);
  Command command = std::exchange(draft.command, {});
  for (const Word& word : std::exchange(draft.words, {})) {
    command.words.emplace_back(word.text);
  }
  command.ending = ending;
  command.is_substituted = place_.substitutions > 0;
  if (!command.words.empty() || !command.keywords.empty() || !command.assignments.empty()) {
    script_.commands.push_back(std::move(command));
  }
}

/// Some of bash's own commands evaluate their arguments, however those are quoted.
void Reader::mark_uses(std::span<const Word> words) {
  while (!words.empty() && is_any(words.front().text, {"builtin", "command"})) {
    words = words.subspan(1);
  }
  if (words.empty()) {
    return;
  }
  const std::string_view name = words.front().text;
  const bool declares = is_any(name, {"declare", "typeset", "local", "readonly", "export"});
  const bool takes_v = is_any(name, {"[[", "[", "test", "printf"});
  bool declares_integer = false;
  bool declares_array = false;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view word = words[i].text;
    const std::string_view before = words[i - 1].text;
    const std::string_view after = i + 1 < words.size() ? words[i + 1].text : "";
    if (declares && word.starts_with('-')) {
      declares_integer = declares_integer || contains(word, "i");
      declares_array = declares_array || word.find_first_of("aAn") != std::string::npos;
    }
    const bool is_in_name = word.find(value_mark) < word.find('=') && name != "export";
    const bool is_whole_array = declares_array && !contains(word, "=(");
    const bool is_compared = name == "[[" && (is_comparison(before) || is_comparison(after));
    const bool is_read_into = name == "read" && !is_any(before, {"-p", "-d"});
    const bool is_variable_name = name == "unset" || is_read_into || (takes_v && before == "-v");
    if (name == "let" || declares_integer || is_compared) {
      mark_use(words[i], Use::Arithmetic);
    } else if (is_variable_name || (declares && (is_in_name || is_whole_array))) {
      mark_use(words[i], Use::Reread);
    }
  }
}

void Reader::mark_use(const Word& word, Use use) {
  for (std::size_t i = word.first_place; i < word.end_place; ++i) {
    Place& place = script_.places[i];
    if (place.substitutions == place_.substitutions && place.use == Use::Text) {
      place.use = use;
    }
  }
}

void Reader::note_here_document() {
  advance(2);
  const bool strips_tabs = take("-");
  advance(rest().find_first_not_of(" \t"));
  const Scope name(*this, Syntax::Bare, Use::Word);
  EndWord word = read_end_word(read_word(false).text);
  pending_.push_back({.index = script_.here_documents.size(), .is_literal = word.is_quoted});
  script_.here_documents.push_back({.end_word = std::move(word.text),
                                    .strips_tabs = strips_tabs,
                                    .is_substituted = place_.substitutions > 0});
}

/// Reads the bodies of the here-documents that the last line started.
void Reader::read_here_documents() {
  for (const PendingDocument& pending : std::exchange(pending_, {})) {
    const HereDocumentSize size =
        measure_here_document(rest(), script_.here_documents[pending.index], pending.is_literal);
    read_here_document_body(pending, size.body);
    const Scope name(*this, Syntax::Bare, Use::Word);
    advance(size.end_word);
  }
}

void Reader::read_here_document_body(const PendingDocument& pending, std::size_t size) {
  const std::string& end_word = script_.here_documents[pending.index].end_word;
  Place place = place_;
  // With a value in its end word, a document could end anywhere.
  place.use = end_word.find(value_mark) == std::string::npos ? Use::Text : Use::Word;
  place.wrappers.push_back(
      {pending.is_literal ? Wrapper::Kind::LiteralHereDocument : Wrapper::Kind::HereDocument,
       pending.index});
  Reader body(rest().substr(0, size), std::move(place), depth_, script_);
  const Scope inside(body, pending.is_literal ? Syntax::LiteralHereDocument : Syntax::HereDocument);
  if (pending.is_literal) {
    body.advance(size);
  }
  while (!body.is_done()) {
    body.read_quoted_piece();
  }
  at_ += size;
}

Script read_script(std::string_view text) {
  Script script;
  Reader(text, {}, 0, script).read_commands(false);
  return script;
}

}  // namespace ml_task::shell
