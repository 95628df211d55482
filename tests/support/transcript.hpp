#pragma once

#include <string>

#include "util/text.hpp"

// Plays the transcripts in tests/golden, whose README describes their format.

namespace ml_task::test {

/// The transcript's commands, without their prompts.
Strings transcript_commands(const std::string& transcript);

/// Runs the commands in a new home that has its own server. Returns the transcript with the results
/// that they gave in place of those that it had.
std::string play_transcript(const std::string& transcript);

}  // namespace ml_task::test
