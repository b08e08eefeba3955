#include <array>
#include <bit>

#include <arise/io/calls_table.hpp>

#include "support/testing.hpp"

namespace testing {
namespace {

using CallStatus = io::CallRow::Status;

io::GameDescription csv_game() {
  return {ProfileSpace{{ActionSet::named({"hold", "Cut", "CUT"}), ActionSet::interval(0, 1)}},
          {"Ann", "Bob"}};
}

/// Every field but the line. JSON keeps each bit of a finite number.
std::string csv_dump(const std::vector<io::CallRow>& rows) {
  std::string out;
  for (const io::CallRow& row : rows) {
    out += io::one_line({row.id ? io::Json(*row.id) : io::Json(), static_cast<int>(row.status),
                         row.seed ? io::Json(*row.seed) : io::Json(), row.actions,
                         row.reply ? io::to_json(*row.reply) : io::Json(),
                         row.reply && row.reply->outcome ? io::Json(row.reply->outcome->measures)
                                                         : io::Json()}) +
           '\n';
  }
  return out;
}

io::CallsTable csv_read(const std::string& text) { return io::read_calls(text, csv_game()); }

std::string csv_hostile_text(Random& random) {
  static const std::vector<std::string> parts{
      "=1+1",    "\"",     "\n",      "\r",    "007",      "'",      ",",      ";",
      "\t",      " ",      "a",       "A",     "-",        "TRUE",   "1.234",  "id",
      "measure", "action", "utility", "total", "player 0", "\u00A0", "\uFEFF", "NA"};
  std::string out;
  for (Index k = random.below(4); k > 0; --k) out += parts[random.below(std::ssize(parts))];
  return out;
}

double csv_hostile_number(Random& random) {
  const std::array<double, 6> special{-0.0, 1.234, 5e-324, 1e100, 1e5, 123456789012345678901.0};
  const auto any = std::bit_cast<double>(random());
  return random.below(2) == 0 && std::abs(any) <= max_utility ? any : special.at(random.below(6));
}

io::CallRow csv_hostile_call(const ProfileSpace& space, Random& random) {
  io::CallRow call{.status = static_cast<CallStatus>(random.below(6))};
  if (random.below(2) == 0) call.id = static_cast<int>(random.below(1'000'000));
  if (random.below(2) == 0) call.seed = static_cast<Seed>(random());
  call.actions = {space.actions(0).name(random.below(space.actions(0).size())),
                  io::Json::array({csv_hostile_number(random)}),
                  io::Json::array({csv_hostile_number(random), csv_hostile_number(random)})};
  Outcome outcome{VectorXd::Zero(3)};
  for (double& utility : outcome.utilities) utility = csv_hostile_number(random);
  if (random.below(3) == 0) outcome.variances = outcome.utilities.cwiseAbs();
  if (random.below(2) == 0) outcome.measures[csv_hostile_text(random)] = csv_hostile_number(random);
  Index form =
      call.status <= CallStatus::pending ? static_cast<Index>(call.status) : random.below(4);
  if (call.status == CallStatus::infeasible) form = 3;
  if (form == 0) call.reply = Reply::of(outcome);
  if (form == 1) call.reply = Reply::failure(csv_hostile_text(random));
  if (form == 3) call.reply = Reply::infeasible();
  return call;
}

}  // namespace

TEST_CASE("CSV cells are quoted and guarded only where they need it") {
  CHECK(io::csv_line({"a b", "", "x,y", "5\"", " z", "p\nq"}) ==
        "a b,,\"x,y\",\"5\"\"\",\" z\",\"p\nq\"\n");
  for (const std::string name : {"=1+1", "+a", "-a", "@a", "\ta", "\ra", "'a", " =a", "007", "1-2",
                                 "1e3", "TRUE", "Mar 1", "50%", "1.50", "12345678901234567", ""}) {
    CHECK(io::csv_text(name) == "'" + name);
    CHECK(io::from_csv_text("'" + name) == name);
  }
  for (const std::string name : {"hold", "0", "42", "A1", "E2", "plan 9", "may", "it's"})
    CHECK(io::csv_text(name) == name);
  CHECK(io::from_csv_text("'tis") == "'tis");
  CHECK(io::csv_number(0.1) == "0.1");
  CHECK(io::csv_number(3) == "3");
  CHECK(io::csv_number(infinity).empty());
}

TEST_CASE("a table of calls has a column for each thing that some call has") {
  Outcome outcome{Vector2d{1.5, -2}};
  outcome.measures["sales"] = 7;
  const io::Json actions = io::parse_json(R"(["hold", [0.25]])");
  CHECK(io::write_calls(csv_game(),
                        {{0, CallStatus::done, 9, actions, Reply::of(outcome)},
                         {1, CallStatus::failed, {}, actions, Reply::failure("no, sir")}}) ==
        "id,status,seed,Ann action,Bob action,Ann utility,Bob utility,measure sales,error\n"
        "0,done,9,hold,0.25,1.5,-2,7,\n1,failed,,hold,0.25,,,,\"no, sir\"\n");
  CHECK_THAT(io::write_calls({csv_game().space}, {}), mentions("player 0 action,player 1 action"));
  CHECK_THAT(io::write_calls({csv_game().space, {"firm", "Firm"}}, {}),
             mentions("player 0 (firm) action,player 1 (Firm) action"));
  CHECK_THROWS_WITH(
      io::write_calls(csv_game(), {{.actions = io::parse_json(R"(["hold", [1, 2]])")}}),
      mentions("coordinates"));
}

TEST_CASE("a table of calls reads back to the bit, whatever the names") {
  Random random{11};
  for (int trial = 0; trial < 500; ++trial) {
    const std::string name = csv_hostile_text(random);
    io::GameDescription game{
        ProfileSpace{{ActionSet::named({name + "x", "'" + name + "x",
                                        csv_hostile_text(random) + "1", "", "007"}),
                      ActionSet::interval(0, 1), ActionSet::simplex(2)}}};
    for (Index i = random.below(5); i > 0; --i) game.names.push_back(csv_hostile_text(random));
    std::vector<io::CallRow> calls;
    for (Index k = random.below(6); k > 0; --k)
      calls.push_back(csv_hostile_call(game.space, random));
    const std::string text = io::write_calls(game, calls);
    CAPTURE(trial, text);
    const io::CallsTable table = io::read_calls(text, game);
    REQUIRE(csv_dump(table.rows) == csv_dump(calls));
    REQUIRE(table.ignored_columns.empty());
  }
}

TEST_CASE("a table as people save it reads as a clean one does") {
  const std::string clean = csv_dump(
      csv_read("Ann action,Bob action,Ann utility,Bob utility\nhold,0.5,-1234.5,1000\n").rows);
  CHECK_THAT(clean, mentions(R"(["hold",[0.5]],{"utilities":[-1234.5,1000.0]})"));
  for (const std::string text :
       {"\uFEFFsep=;\r\nAnn;Bob;Ann payoff;Bob utility\r\nHOLD;0,5;\u22121.234,5;1.000\r\n",
        "My "
        "\"runs\"\r\r\tUTILITY_BOB\tann:utility\taction.Bob\tAnn-Action\t\r\t\t\r\t1\u202F000\t-1'"
        "234.5\t.5\t\" hold \"\t",
        "Ann , Bob , utility (Ann) , Bob utility\n\n hold , +5E-1 , \"-1,234.50\" , "
        "\"1,000\",\n,,,\n",
        "Ann,Bob,Ann utility,Bob utility,seed,error\nhold,\"0,5\",\"-1234,5\",1000,NA,NA\n"}) {
    CAPTURE(text);
    CHECK(csv_dump(csv_read(text).rows) == clean);
  }
}

TEST_CASE("a table's rows get their lines, statuses and spellings") {
  const io::CallsTable table = csv_read(
      ",Ann,Bob,Ann utility,Bob utility,status,error,Measure_Time,notes\r\n"
      "0,CUT,1,1.234,2,pending,,3,\"two\r\nlines\"\r\n\r\n"
      "1,cut,7,NaN,2\r\n2,fold,1,,,,crashed\r\n3,hold,1,,,Pending\r\n");
  CHECK(table.ignored_columns == std::vector<std::string>{"column 1", "notes"});
  REQUIRE(table.rows.size() == 4);
  CHECK(table.rows[1].line == 5);
  CHECK(
      csv_dump(table.rows) ==
      R"([null,0,null,["CUT",[1.0]],{"utilities":[1.234,2.0],"measures":{"Time":3.0}},{"Time":3.0}]
[null,1,null,["cut",[7.0]],{"error":"a utility is not finite"},null]
[null,1,null,["fold",[1.0]],{"error":"crashed"},null]
[null,2,null,["hold",[1.0]],null,null]
)");
}

TEST_CASE("a table that is wrong or ambiguous is refused with the cause") {
  const std::string head = "Ann,Bob,Ann utility,Bob utility,seed,status,error\n";
  const std::string semicolons = "Ann;Bob;Ann utility;Bob utility\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", R"(expected are ["Ann action","Bob action","Ann utility","Bob utility"])"},
      {"title\nAnn;Bob;Ann utility\n", R"(line 2: the header lacks ["Bob utility"])"},
      {"Ann,Bob,Ann utility,Bob utility,Bob payoff\n", "mean the same"},
      {"Ann,Bob,Ann utility,Bob utility,Bob variance\n", R"(lacks ["Ann variance"])"},
      {"Ann,Bob,Ann cost,Bob utility\n", "some players have costs"},
      {head + "hold,1,1,2,,infeasible", "infeasible row that has utilities"},
      {semicolons + "hold;1;1.234;2", R"(line 2, column "Ann utility": "1.234" may have)"},
      {head + "hold,1,\"1,234\",2", "thousands separator"},
      {semicolons + "hold;0,5;1;2\nhold;0.5;1;2", R"(decimal mark than "0,5" on line 2)"},
      {head + "hold,1,1,2,,,\nhold,0,5,1,2,,,", "too many cells"},
      {"Ann,Bob,Ann utility,Bob utility,notes\nhold,0,5,1,2,", "too many cells"},
      {semicolons + "hold;1;1;2;3", "too many cells"},
      {head + "hold,1,5%,2", "percent or currency"},
      {head + "hold,1,$5,2", "percent or currency"},
      {head + "hold,1,1e999,2", "not a number"},
      {head + "hold,1,1.2.3,2", "not a number"},
      {head + "hold,1,1,2\nTotal,1,1,2", "totals row"},
      {head + "hold,,1,2", "not an action"},
      {head + "hold,1,,", "not a utility"},
      {head + "hold,1,1,,,pending", R"(column "Bob utility")"},
      {head + "hold,1,1,2,4294967296", "from 0 to 4294967295"},
      {head + "hold,1,1,2,1.23457E+09", "all its digits"},
      {head + "hold,1,1,2,,finished", "not a status"},
      {head + "hold,1,1,2,,,0.3", "has utilities"},
      {head + "hold,1,,,,,\"oops\nhold,1,1,2", "line 2, column 7: a quotation mark"},
      {std::string(io::max_row_cells, ','), "over the limit"},
      {std::string(io::max_file_bytes + 1, ' '), "over the limit"}};
  for (const auto& each : cases) {
    CAPTURE(each.second);
    CHECK_THROWS_WITH(csv_read(each.first), mentions(each.second));
  }
}

}  // namespace testing
