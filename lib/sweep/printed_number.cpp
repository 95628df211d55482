#include "sweep/printed_number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "util/text.hpp"

namespace ml_task::sweep {
namespace {

using Remark = PrintedNumber::Remark;

/// No number, with the tensor around it, is longer.
constexpr std::size_t max_size = 400;

bool starts_with_any(std::string_view text, std::string_view letters) {
  return !text.empty() && letters.find(text.front()) != std::string_view::npos;
}

bool starts_with_word(std::string_view text) {
  return !text.empty() && is_identifier(std::string{'_', text.front()});
}

std::size_t count_leading(std::string_view text, std::string_view letters) {
  return std::min(text.find_first_not_of(letters), text.size());
}

/// Returns the size of `1,234,567` or `1_234` at the start of `text`, and otherwise 0.
std::size_t grouped_size(std::string_view text) {
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  const std::size_t first_group = count_leading(text.substr(sign), decimal_digits);
  if (first_group == 0 || first_group > 3 || text[sign] == '0') {
    return 0;
  }
  std::size_t size = sign + first_group;
  while (starts_with_any(text.substr(size), ",_") &&
         count_leading(text.substr(size + 1), decimal_digits) == 3) {
    size += 4;
  }
  return size > sign + first_group ? size : 0;
}

/// Reads a number that is in no tensor. Within a list, a comma separates numbers and does not group
/// digits.
PrintedNumber read_plain(std::string_view text, bool is_in_list) {
  const std::size_t grouped = is_in_list ? 0 : grouped_size(text);
  std::string plain(text.substr(0, grouped));
  const std::size_t separators =
      std::erase_if(plain, [](char letter) { return letter == ',' || letter == '_'; });
  plain += text.substr(grouped);

  double value = 0;
  const auto [end, failure] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (failure != std::errc()) {
    return {};
  }
  const std::size_t size = static_cast<std::size_t>(end - plain.data()) + separators;
  const std::string_view rest = text.substr(size);
  if (!std::isfinite(value) && starts_with_word(rest)) {  // `info` is no infinity
    return {};
  }
  PrintedNumber number{.value = value, .end = size};
  const bool is_whole = count_leading(text, "-0123456789") == size;
  if (is_in_list) {
    const std::string_view next = rest.substr(count_leading(rest, ", "));
    number.remark = starts_with_any(next, "-0123456789") ? Remark::FirstOfSeveral : Remark::None;
  } else if (is_whole && rest.starts_with(',') && starts_with_any(rest.substr(1), decimal_digits)) {
    number = {.remark = Remark::OddComma, .end = size};
  } else if (starts_with_any(rest, "kKMB") && !starts_with_word(rest.substr(1))) {
    number.remark = Remark::HasUnit;
  }
  return number;
}

/// Returns whether the word before a `(` or after a `<` is the type of a tensor or of one number.
bool is_tensor_type(std::string_view word) {
  const std::string lower = to_lower(word);
  return lower.ends_with("tensor") || lower.ends_with("array") || lower.starts_with("np.") ||
         lower.starts_with("numpy.") || lower == "tf.variable";
}

/// Returns the size of `tensor(` or `<tf.Tensor` at the start of `text`, and otherwise 0.
std::size_t tensor_opening_size(std::string_view text) {
  const std::size_t start = text.starts_with('<') ? 1 : 0;
  std::size_t end = start;
  while (starts_with_word(text.substr(end)) || text.substr(end).starts_with('.')) {
    ++end;
  }
  if (!is_tensor_type(text.substr(start, end - start))) {
    return 0;
  }
  if (start > 0) {
    return end;
  }
  return text.substr(end).starts_with('(') ? end + 1 : 0;
}

/// Finds the value among a tensor's attributes, as in `shape=[], dtype=Float32, value= 0.5)`.
std::optional<std::size_t> offset_of_value(std::string_view attributes) {
  int depth = 0;
  for (std::size_t at = 0; at < attributes.size() && depth >= 0; ++at) {
    const std::string_view rest = attributes.substr(at);
    for (const std::string_view lead :
         {"numpy=", "value=", "local_tensor=", "stop_gradient=True,", "stop_gradient=False,"}) {
      if (rest.starts_with(lead)) {
        return at + lead.size();
      }
    }
    depth += starts_with_any(rest, "(<") ? 1 : 0;
    depth -= starts_with_any(rest, ")>") ? 1 : 0;
  }
  return std::nullopt;
}

}  // namespace

PrintedNumber read_printed_number(std::string_view text) {
  std::size_t at = count_leading(text, " \t");
  text = text.substr(0, at + max_size);
  bool is_wrapped = false;
  bool is_in_list = false;
  while (true) {
    const std::size_t skipped = count_leading(text.substr(at), " \t\n\"'[+");
    is_in_list = is_in_list || contains(text.substr(at, skipped), "[");
    at += skipped;
    const std::size_t opening = tensor_opening_size(text.substr(at));
    if (opening == 0) {
      break;
    }
    is_wrapped = true;
    at += opening;
    at += offset_of_value(text.substr(at)).value_or(0);
  }
  if (is_wrapped && at == text.size()) {
    return {.remark = Remark::OnNextLine, .is_wrapped = true, .end = at};
  }
  PrintedNumber number = read_plain(text.substr(at), is_in_list);
  number.is_wrapped = is_wrapped;
  number.end += at;
  return number;
}

std::optional<double> read_tensor_end(std::string_view line) {
  const PrintedNumber number = read_printed_number(line);
  const std::string_view rest = line.substr(number.end);
  const bool closes = rest.substr(count_leading(rest, "] ")).starts_with(')');
  return closes ? number.value : std::nullopt;
}

}  // namespace ml_task::sweep
