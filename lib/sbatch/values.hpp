#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "task/task.hpp"

// Values as Slurm spells them.

namespace ml_task::sbatch {

/// `M`, `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`, rounded up to minutes. Zero is no limit.
std::optional<Seconds> parse_time_limit(std::string_view text);
/// Rounds up to minutes.
std::string format_time_limit(Seconds limit);
/// `[D-][H:]M:S[.mmm]`, in seconds.
std::optional<double> parse_cpu_time(std::string_view text);

/// A whole number of MiB, or of K, M, G or T. The result is in GiB.
std::optional<double> parse_memory(std::string_view text);
std::string format_memory(double gibibytes);

/// `gpu:a100:2(S:0-1),dcu:4` as counts by name and type. A count that is left out is 1.
std::map<std::string, std::int64_t> parse_gres(std::string_view text);

}  // namespace ml_task::sbatch
