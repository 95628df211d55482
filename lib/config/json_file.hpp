#pragma once

#include <optional>
#include <string>

#include "util/files.hpp"
#include "util/json.hpp"

// Reads the files in which the vendor's tools keep keys. No error quotes a file's content.

namespace ml_task {

/// Returns the file's text as UTF-8, or an empty string if there is no such file.
std::string read_settings_text(const Path& path);
/// Returns whether the text is meant as a JSON object, be it valid or not.
bool looks_like_json(std::string_view text);
/// Returns null if the file is missing or blank. Throws Error unless it is a JSON object.
Json read_json_file(const Path& path);

/// Returns the object's member. The name matches in any letter case, as in the vendor's tools.
JsonView member_of(JsonView object, std::string_view name);
/// Returns that member's text, without the spaces that come with pasting.
std::string text_of(JsonView object, std::string_view name);

}  // namespace ml_task
