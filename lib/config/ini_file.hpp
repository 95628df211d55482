#pragma once

#include <string>
#include <vector>

#include "util/files.hpp"
#include "util/text.hpp"

namespace ml_task {

/// One of the vendor's INI files. Other programs share it, so saving keeps every other line.
/// Keys match in any letter case, and sections exactly.
class IniFile {
 public:
  IniFile() = default;
  /// Reads the file. A file that does not exist reads as empty.
  explicit IniFile(Path path);

  [[nodiscard]] Strings sections() const;
  [[nodiscard]] bool has_section(const std::string& section) const;
  /// Returns the key's last value in the section, or an empty string.
  [[nodiscard]] std::string get(const std::string& section, const std::string& key) const;

  void set(const std::string& section, const std::string& key, const std::string& value);
  void erase(const std::string& section, const std::string& key);
  void save() const;

 private:
  struct Line {
    std::string text;
    std::string section;
    std::string key;  ///< empty for a heading, a comment or a blank line
    std::string value;
  };

  Path path_;
  std::vector<Line> lines_;
};

}  // namespace ml_task
