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

}  // namespace

void Reader::read_commands(bool is_in_group) {
  Draft draft;
  while (!is_done()) {
    if (take(" ") || take("\t") || take("\\\n")) {
      continue;
    }
    if (sees("#")) {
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
    } else if (sees("<(") || sees(">(") || !read_operator(draft)) {
      read_command_word(draft);
    }
  }
  end_command(draft, ";");
}

/// Returns false if a word comes next.
bool Reader::read_operator(Draft& draft) {
  if (!sees_any(";&|()<>")) {
    return false;
  }
  if (draft.is_in_test || draft.is_in_pattern) {
    draft.is_in_pattern = draft.is_in_pattern && !sees(")");
    advance(1);
    if (draft.is_in_test && sees("#")) {  // within a regular expression
      advance(1);
    }
  } else if (sees_any("<>") || sees("&>")) {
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
    draft.words.clear();  // the name of a function that is being defined
    end_command(draft, ";");
    const Scope group(*this, Syntax::Bare);
    read_commands(true);
    draft.command.keywords.emplace_back(")");
  } else {
    const std::string_view ending = rest().substr(0, sees("&&") || sees("||") ? 2 : 1);
    advance(sees("|&") ? 2 : ending.size());
    end_command(draft, ending);
  }
  return true;
}

void Reader::read_redirection() {
  const bool is_document = sees("<<") && !sees("<<<");
  if (is_document) {
    note_here_document();
    return;
  }
  const bool is_reread = sees(">&");
  if (!take("<<<") && !take("&>>") && !take("&>") && !take(">>") && !take(">&") && !take("<&") &&
      !take(">|") && !take("<>")) {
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
  if (sees_any("<>") && !draft.is_in_test && may_be_digits(word.text)) {  // as in `2>file`
    for (std::size_t i = word.first_place; i < word.end_place && name != "exec"; ++i) {
      script_.places[i].neighbour = Neighbour::Redirection;
    }
  } else if (is_first && is_any(word.text, {"if", "then", "elif", "else", "fi", "while", "until",
                                            "do", "done", "esac", "{", "}", "!", "time"})) {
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
    if (name == "let" || declares_integer ||
        (name == "[[" && (is_comparison(before) || is_comparison(after)))) {
      mark_use(words[i], Use::Arithmetic);
    } else if ((declares && (is_in_name || is_whole_array)) || (takes_v && before == "-v") ||
               name == "unset" || (name == "read" && !is_any(before, {"-p", "-d"}))) {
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
  std::string word(read_word(false).text);
  const bool is_literal = std::erase_if(word, [](char letter) {
                            return letter == '\'' || letter == '"' || letter == '\\';
                          }) > 0;
  pending_.push_back({script_.here_documents.size(), is_literal});
  script_.here_documents.push_back({std::move(word), strips_tabs, place_.substitutions > 0});
}

void Reader::read_here_documents() {
  for (const auto [index, is_literal] : std::exchange(pending_, {})) {
    const HereDocument document = script_.here_documents[index];
    std::size_t size = 0;
    std::size_t end_size = 0;
    for (bool is_joined = false; size < rest().size();) {
      const std::string_view line = rest().substr(size, rest().find('\n', size) - size);
      const std::size_t tabs =
          document.strips_tabs ? std::min(line.find_first_not_of('\t'), line.size()) : 0;
      const std::string_view text = line.substr(tabs);
      const bool ends_substitution =
          document.is_substituted && text.starts_with(document.end_word + ')');
      if (!is_joined && (text == document.end_word || ends_substitution)) {
        end_size = tabs + document.end_word.size();
        break;
      }
      const std::size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
      is_joined = !is_literal && backslashes % 2 == 1;
      size = std::min(size + line.size() + 1, rest().size());
    }

    Place place = place_;
    // With a value in its end word, a document could end anywhere.
    place.use = document.end_word.find(value_mark) == std::string::npos ? Use::Text : Use::Word;
    place.wrappers.push_back(
        {is_literal ? Wrapper::Kind::LiteralHereDocument : Wrapper::Kind::HereDocument, index});
    Reader body(rest().substr(0, size), std::move(place), depth_, script_);
    const Scope inside(body, is_literal ? Syntax::LiteralHereDocument : Syntax::HereDocument);
    while (!body.is_done()) {
      is_literal ? body.advance(size) : body.read_quoted_piece();
    }
    at_ += size;
    const Scope name(*this, Syntax::Bare, Use::Word);
    advance(end_size);
  }
}

Script read_script(std::string_view text) {
  Script script;
  Reader(text, {}, 0, script).read_commands(false);
  return script;
}

}  // namespace ml_task::shell
