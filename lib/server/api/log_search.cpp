#include "server/api/log_search.hpp"

#include <algorithm>

#include "server/api/api_error.hpp"

namespace ml_task::server {

/// A recursive descent parser. NOT binds tightest, then AND, then OR. AND may be left out.
class LogSearch::Parser {
 public:
  explicit Parser(std::string_view query) : rest_(query) { advance(); }

  LogSearch parse() {
    LogSearch search = parse_or(0);
    require(word_.empty());
    return search;
  }

 private:
  static void require(bool holds) {
    if (!holds) {
      throw ApiError(400, "SearchSyntaxError",
                     "The query has unbalanced brackets or quotes, or an operator without a term.");
    }
  }

  /// Returns the length of the bracket, quoted phrase or word that `text` starts with.
  static std::size_t token_size(std::string_view text) {
    if (text.starts_with('(') || text.starts_with(')')) {
      return 1;
    }
    if (text.starts_with('"')) {
      const std::size_t closing_quote = text.find('"', 1);
      require(closing_quote != std::string_view::npos);
      return closing_quote + 1;
    }
    return std::min(text.find_first_of(" ()"), text.size());
  }

  /// Reads the next token into `word_`, which is empty at the end of the query.
  void advance() {
    rest_ = trim(rest_);
    word_ = rest_.substr(0, token_size(rest_));
    rest_.remove_prefix(word_.size());
  }

  [[nodiscard]] bool is_at_term() const { return !word_.empty() && word_ != ")" && word_ != "OR"; }

  bool take(std::string_view word) {
    const bool is_next = word_ == word;
    if (is_next) {
      advance();
    }
    return is_next;
  }

  static LogSearch make(Kind kind, std::string_view value, std::vector<LogSearch> parts = {}) {
    LogSearch search;
    search.kind_ = kind;
    search.value_ = value;
    search.parts_ = std::move(parts);
    return search;
  }

  LogSearch parse_or(int depth) {
    std::vector<LogSearch> parts{parse_and(depth)};
    while (take("OR")) {
      parts.push_back(parse_and(depth));
    }
    return parts.size() == 1 ? parts.front() : make(Kind::Any, "", std::move(parts));
  }

  LogSearch parse_and(int depth) {
    std::vector<LogSearch> parts{parse_term(depth)};
    while (take("AND") || is_at_term()) {
      parts.push_back(parse_term(depth));
    }
    return make(Kind::All, "", std::move(parts));
  }

  LogSearch parse_term(int depth) {
    constexpr int max_depth = 32;
    require(depth < max_depth && !word_.empty() && word_ != ")");
    if (take("NOT")) {
      return make(Kind::Not, "", {parse_term(depth + 1)});
    }
    if (take("(")) {
      LogSearch inner = parse_or(depth + 1);
      require(take(")"));
      return inner;
    }
    const std::string_view word = word_;
    advance();
    return parse_word(word);
  }

  static LogSearch parse_word(std::string_view word) {
    if (word.starts_with('"')) {
      return make(Kind::Text, to_lower(word.substr(1, word.size() - 2)));
    }
    const std::string_view value = word.substr(word.find(':') + 1);
    if (word.starts_with("__tag__mlp_customtask__:")) {
      return make(Kind::Job, value);
    }
    if (word.starts_with("__tag__role_index__:")) {
      return make(Kind::Index, value);
    }
    // Text matches anywhere in a line, so a trailing wildcard adds nothing.
    return make(Kind::Text, to_lower(word.substr(0, word.find_last_not_of('*') + 1)));
  }

  std::string_view rest_;
  std::string_view word_;
};

LogSearch LogSearch::parse(std::string_view query) {
  return Parser(query).parse();
}

bool LogSearch::matches(const LogRow& row) const {
  const auto part_matches = [&](const LogSearch& part) { return part.matches(row); };
  switch (kind_) {
    case Kind::Job:
      return row.job_id == value_;
    case Kind::Index:
      return std::to_string(row.index) == value_;
    case Kind::All:
      return std::ranges::all_of(parts_, part_matches);
    case Kind::Any:
      return std::ranges::any_of(parts_, part_matches);
    case Kind::Not:
      return std::ranges::none_of(parts_, part_matches);
    case Kind::Text:
      break;
  }
  return contains(to_lower(row.text), value_);
}

std::set<std::string> LogSearch::job_ids() const {
  if (kind_ == Kind::Job) {
    return {value_};
  }
  std::set<std::string> all;
  for (const LogSearch& part : parts_) {
    std::set<std::string> ids = part.job_ids();
    if (kind_ == Kind::All && !ids.empty()) {
      return ids;
    }
    if (kind_ == Kind::Not || (kind_ == Kind::Any && ids.empty())) {
      return {};
    }
    all.merge(ids);
  }
  return all;
}

std::size_t LogSearch::count_conditions() const {
  std::size_t count = parts_.empty() ? 1 : 0;
  for (const LogSearch& part : parts_) {
    count += part.count_conditions();
  }
  return count;
}

}  // namespace ml_task::server
