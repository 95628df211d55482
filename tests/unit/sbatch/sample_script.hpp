#pragma once

#include "sbatch/directives.hpp"
#include "util/text.hpp"

namespace ml_task::test {

/// A bash script, and what reading its directives gave.
struct SampleScript {
  /// `text` is what follows the `#!` line.
  explicit SampleScript(const std::string& text)
      : source(make_source("jobs/train.sh", "#!/bin/bash\n" + text + '\n')),
        directives(sbatch::read_directives(source, diagnostics)) {}

  /// Returns text such as "warning:short-time error:bad-directive".
  [[nodiscard]] std::string codes() const {
    Strings all;
    for (const Diagnostic& diagnostic : diagnostics.sorted()) {
      all.push_back(std::string(severity_name(diagnostic.severity)) + ':' + diagnostic.code);
    }
    return join(all, " ");
  }

  SourcePtr source;
  Diagnostics diagnostics;
  sbatch::Directives directives;
};

}  // namespace ml_task::test
