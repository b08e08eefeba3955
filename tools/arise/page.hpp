#pragma once

#include <string>

#include "figure.hpp"
#include "request.hpp"
#include "tables.hpp"

// The parts of a report, as HTML. Every text that comes in is escaped.
namespace command {

std::string escaped(const std::string& text);
std::string paragraph(const std::string& text);

/// The sentence that a report leads with.
std::string banner(const std::string& text, bool is_checked);

/// The headings are the first row, or else the first column.
std::string html_table(const Rows& rows, bool heading_row = true);

std::string chart(const Figure& figure);

/// The heading of the last section, and the command as it was typed.
std::string command_section(const Request& request);

/// One page that needs no other file.
std::string page(const std::string& body);

}  // namespace command
