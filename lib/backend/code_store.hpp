#pragma once

#include <functional>
#include <optional>
#include <string>

#include "code/gzip.hpp"

namespace ml_task {

/// Keeps archives of code, each under its hash. A location is what `UserCodePath` holds once the
/// code is stored, and is otherwise opaque. Calls throw Error on failure.
class CodeStore {
 public:
  virtual ~CodeStore() = default;

  /// Returns where an archive with that hash belongs. It changes nothing.
  [[nodiscard]] virtual std::string locate(const std::string& hash) const = 0;
  /// Returns whether a `UserCodePath` names stored code, rather than files on this machine.
  [[nodiscard]] virtual bool is_location(const std::string& code_path) const = 0;
  /// Returns the hash of the archive at a location, or nothing if another tool stored it.
  [[nodiscard]] virtual std::optional<std::string> hash_at(const std::string& location) const = 0;

  virtual bool has(const std::string& location) = 0;
  /// Stores what `produce` streams. If that throws, nothing is stored.
  virtual void put(const std::string& location,
                   const std::function<void(const ByteSink&)>& produce) = 0;
  virtual void get(const std::string& location, const ByteSink& sink) = 0;
};

}  // namespace ml_task
