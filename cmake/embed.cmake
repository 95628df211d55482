# Writes the C++ file OUTPUT, which defines what lib/data/files.hpp declares. It is run with `cmake -P`
# in lib/data, and FILES lists the files there, each as FOLDER/NAME.EXTENSION.
#
# What is only for readers and linters is left out, so that it can change without changing a task:
#   .sh .py .js   the header, which is everything up to the first empty line
#   .sh           lines of `# shellcheck ...`
#   runner/       empty lines and lines of comment, since it travels in each task's command
#   .py           empty lines, lines of comment, and `# type: ...` at the end of a line
cmake_minimum_required(VERSION 3.22)

function(remove_header file)
  string(FIND "${text}" "\n\n" header_end)
  if(header_end EQUAL -1 OR NOT text MATCHES "^(#|//) ")
    message(FATAL_ERROR "lib/data/${file} must start with a comment and then an empty line")
  endif()
  math(EXPR body_start "${header_end} + 2")
  string(SUBSTRING "${text}" ${body_start} -1 text)
  set(text "${text}" PARENT_SCOPE)
endfunction()

function(remove_lines pattern)
  string(REGEX REPLACE "\n(${pattern}\n)+" "\n" text "\n${text}")
  string(SUBSTRING "${text}" 1 -1 text)
  set(text "${text}" PARENT_SCOPE)
endfunction()

set(source "// Written by cmake/embed.cmake.\n#include \"data/files.hpp\"\n")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  if(file MATCHES "\\.(sh|py|js)$")
    remove_header(${file})
  endif()
  if(file MATCHES "^runner/")
    remove_lines("( *#[^\n]*)?")
  elseif(file MATCHES "\\.sh$")
    remove_lines(" *# shellcheck [^\n]*")
  elseif(file MATCHES "\\.py$")
    remove_lines("( *#[^\n]*)?")
    string(REGEX REPLACE "  # type: [^\n]*" "" text "${text}")
  endif()
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file STEM name)
  string(APPEND source
         "\nconst char* const ml_task::data::${folder}::${name} = R\"embedded(${text})embedded\";\n")
endforeach()
file(WRITE ${OUTPUT} "${source}")
