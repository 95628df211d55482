#pragma once

#include <exception>

#include "document/diagnostic.hpp"
#include "document/node.hpp"

namespace ml_task {

/// Why a text is not a document.
struct SyntaxError : std::exception {
  explicit SyntaxError(Diagnostic found) : diagnostic(std::move(found)) {}
  Diagnostic diagnostic;
};

/// Builds the tree from yaml-cpp's events, or throws SyntaxError. `text` is the source's text, or
/// a copy in which some white space has been changed in place.
Node build_tree(const SourcePtr& source, const std::string& text);

}  // namespace ml_task
