#pragma once

#include <optional>
#include <string>
#include <vector>

#include <arise/io/json.hpp>

namespace command {

/// What the user typed.
struct Request {
  /// All of it, after the program's name.
  std::vector<std::string> words;
  std::string verb;
  /// Carries it out, and returns the exit code.
  int (*run)(const Request&) = nullptr;
  std::string game;
  std::string journal;
  std::string report;
  /// The folder for SVG files.
  std::string figures;
  std::vector<std::string> simulator;
  /// The search's settings that were given, under the journal's names for them.
  arise::io::Json settings = arise::io::Json::object();
  /// The options to take off those that the journal has kept.
  std::vector<std::string> unset;
  std::optional<double> timeout;
  std::optional<double> start_timeout;
  int jobs = 1;
  bool json = false;
  bool show_errors = false;
  bool same_payoffs = false;

  /// For sweep: a parameter and its values.
  std::string over;
  /// For analyse: three strategies.
  std::vector<std::string> simplex;

  // For audit, verify and measure.
  std::string profile;
  std::string strategies;
  std::optional<int> calls;

  // For ask and tell.
  int count = 1;
  bool repeats_pending = false;
  std::optional<int> id;
  std::vector<double> utilities;
  std::vector<double> variances;
  std::optional<std::string> error;
  bool is_infeasible = false;

  /// The file to import, or the kind of table to export.
  std::string table;
  /// The imports to replace, or just 0 if none is named.
  std::vector<int> replaced;
  bool appends = false;
  bool minimises = false;

  // For withdraw.
  bool undoes = false;
  std::vector<int> ids;
};

/// Nothing if the user only asked for help. Throws `arise::InvalidInput`.
std::optional<Request> parse_request(std::vector<std::string> words);

}  // namespace command
