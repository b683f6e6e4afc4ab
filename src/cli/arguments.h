// Parses the command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/completions.h"

namespace pipelint::cli {

struct Arguments {
  std::string command;  // empty when the parser has answered by itself, as for --help
  std::vector<std::string> paths;
  std::string rule;
  std::string shell;
  std::string model;
  bool incremental = false;

  bool upstream = false;
  std::optional<size_t> depth;
  std::string answer_format;
  std::string ticket_file;

  std::vector<std::string> node_select;
  std::vector<std::string> node_exclude;
  std::optional<std::string> selector;
  std::vector<std::string> resource_types;

  std::string format = "text";
  std::string graph_format;
  std::optional<std::string> output;
  std::string color = "auto";
  bool verbose = false;
  bool no_cache = false;

  std::optional<std::string> config;
  std::optional<std::vector<std::string>> select;
  std::vector<std::string> ignore;
  std::string fail_on = "warning";

  bool fix = false;
  bool diff = false;

  std::optional<std::string> base;
  bool changes = false;
  bool tracked_only = false;
  std::optional<std::string> catalog;
  std::optional<std::string> baseline;
  bool no_baseline = false;
  std::optional<std::string> write_baseline;
  std::vector<std::string> consumers;
};

std::vector<CommandHelp> describe_commands();

// The first word is the program's name. Throws UserError for wrong usage.
Arguments parse_arguments(const std::vector<std::string>& words);

}  // namespace pipelint::cli
