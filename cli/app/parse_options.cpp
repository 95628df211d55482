#include "cli/app/parse_options.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "cli/app/arguments.hpp"

namespace ml_task::cli {
namespace {

bool looks_like_option(std::string_view word) {
  return word.size() > 1 && word.starts_with('-');
}

/// `-` and `_` are alike, because the vendor's options have both.
std::string name_in(std::string_view word) {
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  return replace_all(word.substr(0, word.find('=')), "_", "-");
}

/// The value is left out of the message, since it may be a secret.
UnknownOption unknown_option(const Options& options, const std::string& word) {
  Strings names;
  for (const Option& option : options) {
    std::ranges::copy_if(option.names, std::back_inserter(names),
                         [](const std::string& name) { return name.size() > 1; });
  }
  const std::optional<std::string> closest = closest_match(name_in(word), names);
  return {ErrorKind::Invalid, fmt::format("unknown option `{}`", word.substr(0, word.find('='))),
          closest ? fmt::format("the closest is `--{}`", *closest) : ""};
}

/// Whether the word is one-letter options run together, as in `-fr` or `-l50`. A misspelt long
/// option with one dash must not pass for a letter and its value, so a value has to be a number.
bool is_cluster(const Options& options, std::string_view word) {
  for (std::size_t i = 1; i < word.size(); ++i) {
    const Option* const option = find_option(options, std::string{'-', word[i]});
    if (option == nullptr || word[i] == '-') {
      return false;
    }
    if (!option->value.empty()) {
      const std::string_view value = word.substr(i + 1);
      return parse_integer(value) || (word[i] == 'o' && value == "json");
    }
  }
  return true;
}

/// Rewrites the forms that CLI11 would misread, such as `-conf x`, `-n=x` and `--name=`.
Strings normalise(const Options& options, const Strings& words, ParsedWords& parsed) {
  Strings& operands = parsed.operands;
  Strings normal;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::size_t equals = word->find('=');
    const Option* const option = find_option(options, *word);
    if (*word == "--") {
      operands.insert(operands.end(), word + 1, words.end());
      break;
    }
    if (!looks_like_option(*word)) {
      operands.push_back(*word);
      ++parsed.operands_before_dashes;
    } else if (option == nullptr && !is_cluster(options, *word)) {
      throw unknown_option(options, *word);
    } else if (option == nullptr) {
      normal.push_back(*word);
    } else if (option->value.empty()) {
      normal.push_back("--" + option->names.front() +
                       (equals == std::string::npos ? "" : word->substr(equals)));
    } else if (equals == std::string::npos && word + 1 == words.end()) {
      throw Error(ErrorKind::Invalid, fmt::format("`{}` needs a value: {}", *word, option->value));
    } else {
      normal.push_back("--" + option->names.front());
      normal.push_back(equals == std::string::npos ? *++word : word->substr(equals + 1));
    }
  }
  return normal;
}

}  // namespace

const Option* find_option(const Options& options, std::string_view word) {
  if (!looks_like_option(word)) {
    return nullptr;
  }
  const std::string wanted = name_in(word);
  const auto found = std::ranges::find_if(options, [&](const Option& option) {
    return std::ranges::any_of(option.names, [&](const std::string& name) {
      return replace_all(name, "_", "-") == wanted;
    });
  });
  return found == options.end() ? nullptr : &*found;
}

ParsedWords parse_options(const Options& options, const Strings& words) {
  ParsedWords parsed;
  CLI::App parser;
  parser.set_help_flag();
  std::map<std::string, const CLI::Option*> declared;
  for (const Option& option : options) {
    std::string names = "--" + option.names.front();
    for (const std::string& name : option.names) {
      names += name.size() == 1 ? ",-" + name : "";
    }
    declared[option.names.front()] =
        (option.value.empty() ? parser.add_flag(names) : parser.add_option(names))->take_all();
  }
  Strings normal = normalise(options, words, parsed);
  std::ranges::reverse(normal);
  try {
    parser.parse(normal);
  } catch (const CLI::ParseError& error) {
    throw Error(ErrorKind::Invalid, error.what());
  }
  for (const auto& [name, option] : declared) {
    parsed.values[name] = option->results();
  }
  return parsed;
}

}  // namespace ml_task::cli
