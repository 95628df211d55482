# Every library is a target named deps::NAME, found the same way for static and shared builds.
# The libraries' own CMake packages are not used, because most describe only their shared form.

if(ML_TASK_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()
find_package(Threads REQUIRED)

# dependency(NAME HEADER file PACKAGE debian-name [LIBRARIES name...] [NEEDS target...])
function(dependency name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;PACKAGE" "LIBRARIES;NEEDS")
  add_library(deps::${name} INTERFACE IMPORTED)
  find_path(${name}_INCLUDE_DIR ${arg_HEADER})
  if(NOT ${name}_INCLUDE_DIR)
    message(FATAL_ERROR "${arg_HEADER} is missing. On Debian or Ubuntu, install ${arg_PACKAGE}.")
  endif()
  target_include_directories(deps::${name} INTERFACE ${${name}_INCLUDE_DIR})
  foreach(library IN LISTS arg_LIBRARIES)
    find_library(${library}_LIBRARY ${library} REQUIRED)
    target_link_libraries(deps::${name} INTERFACE ${${library}_LIBRARY})
  endforeach()
  target_link_libraries(deps::${name} INTERFACE ${arg_NEEDS})
endfunction()

if(ML_TASK_STATIC)
  # Some distributions build OpenSSL with compression, which an archive does not bring along.
  dependency(compression HEADER zstd.h PACKAGE libzstd-dev LIBRARIES zstd z)
  set(archive_needs deps::compression Threads::Threads ${CMAKE_DL_LIBS})
endif()

dependency(crypto HEADER openssl/evp.h PACKAGE libssl-dev LIBRARIES crypto NEEDS ${archive_needs})
dependency(ssl HEADER openssl/ssl.h PACKAGE libssl-dev LIBRARIES ssl NEEDS deps::crypto)
dependency(curl HEADER curl/curl.h PACKAGE libcurl4-openssl-dev LIBRARIES curl NEEDS deps::ssl)
dependency(zlib HEADER zlib.h PACKAGE zlib1g-dev LIBRARIES z NEEDS Threads::Threads)
dependency(lzma HEADER lzma.h PACKAGE liblzma-dev LIBRARIES lzma) # for its CRC-64 alone
dependency(event HEADER event2/http.h PACKAGE libevent-dev LIBRARIES event_extra event_core)
dependency(sqlite HEADER sqlite3.h PACKAGE libsqlite3-dev LIBRARIES sqlite3 NEEDS ${archive_needs})
dependency(yaml HEADER yaml-cpp/parser.h PACKAGE libyaml-cpp-dev LIBRARIES yaml-cpp)
dependency(cli11 HEADER CLI/CLI.hpp PACKAGE libcli11-dev)
dependency(fmt HEADER fmt/core.h PACKAGE libfmt-dev)
dependency(json HEADER nlohmann/json.hpp PACKAGE nlohmann-json3-dev)
if(ML_TASK_TESTS)
  dependency(doctest HEADER doctest/doctest.h PACKAGE doctest-dev)
endif()
