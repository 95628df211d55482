#include "server/api/log_search.hpp"

#include <algorithm>

#include "server/api/api_error.hpp"

namespace ml_task::server {

class LogSearch::Parser {
 public:
  explicit Parser(std::string_view query) : rest_(query) { advance(); }

  LogSearch parse() {
    LogSearch search = any_of(0);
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

  void advance() {
    rest_ = trim(rest_);
    std::size_t size = std::min(rest_.find_first_of(" ()"), rest_.size());
    if (rest_.starts_with('"')) {
      size = rest_.find('"', 1);
      require(size++ != std::string_view::npos);
    }
    word_ = rest_.substr(0, std::max<std::size_t>(size, 1));
    rest_.remove_prefix(word_.size());
  }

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

  LogSearch any_of(int depth) {
    std::vector<LogSearch> parts{all_of(depth)};
    while (take("OR")) {
      parts.push_back(all_of(depth));
    }
    return parts.size() == 1 ? parts.front() : make(Kind::Any, "", std::move(parts));
  }

  LogSearch all_of(int depth) {
    std::vector<LogSearch> parts{term(depth)};
    while (take("AND") || (!word_.empty() && word_ != ")" && word_ != "OR")) {
      parts.push_back(term(depth));
    }
    return make(Kind::All, "", std::move(parts));
  }

  LogSearch term(int depth) {
    constexpr int deepest = 32;
    require(depth < deepest && !word_.empty() && word_ != ")");
    if (take("NOT")) {
      return make(Kind::Not, "", {term(depth + 1)});
    }
    if (take("(")) {
      LogSearch inner = any_of(depth + 1);
      require(take(")"));
      return inner;
    }
    const std::string_view word = word_;
    advance();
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

std::string LogSearch::job_id() const {
  if (kind_ == Kind::All) {
    for (const LogSearch& part : parts_) {
      if (std::string id = part.job_id(); !id.empty()) {
        return id;
      }
    }
  }
  return kind_ == Kind::Job ? value_ : "";
}

}  // namespace ml_task::server
