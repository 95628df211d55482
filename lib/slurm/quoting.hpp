#pragma once

#include <string>
#include <string_view>

namespace ml_task::slurm {

/// One word of a batch script. sbatch refuses a carriage return even within quotes.
std::string quote(std::string_view text);
/// The same, but a leading `~/` is the home folder.
std::string quote_path(std::string_view path);
/// One value of an `#SBATCH` line. Control characters become spaces.
std::string quote_for_directive(std::string_view text);

}  // namespace ml_task::slurm
