#pragma once

#include <optional>
#include <string>

#include <arise/io/game_file.hpp>
#include <arise/run/options.hpp>
#include <arise/run/result.hpp>

#include "tables.hpp"

// What an answer is worth, in words and tables.
namespace command {

inline const char* welfare_word(const arise::Options& options) {
  return options.minimise ? "total cost" : "welfare";
}

inline const char* utility_word(const arise::Options& options) {
  return options.minimise ? "cost" : "utility";
}

/// Such as "95% intervals from 120 fresh samples", with what they may miss.
std::string grounds_of(const arise::Outcomes& outcomes, const arise::Options& options);

std::string outcome_caption(const arise::Outcomes& outcomes, const arise::Options& options);

/// Only the headings, if there is no sample.
Rows outcome_table(const arise::Outcomes& outcomes, const arise::Options& options,
                   const std::vector<Group>& groups);

/// Whether the choice among near-equilibria leaves the welfare more open than the samples do.
bool is_wide(std::optional<arise::Interval> span, const arise::Outcomes& outcomes,
             const arise::Options& options);

std::string span_sentence(arise::Interval span, const arise::Outcomes& outcomes,
                          const arise::Options& options);

}  // namespace command
