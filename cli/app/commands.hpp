#pragma once

#include "cli/app/arguments.hpp"
#include "cli/app/command.hpp"
#include "cli/app/context.hpp"

// What the file of every command needs. The commands themselves are listed in commands.cpp.
