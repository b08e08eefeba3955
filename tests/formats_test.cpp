#include <arise/io/nfg.hpp>
#include <arise/io/reply.hpp>

#include "support/testing.hpp"

namespace testing {
namespace {

ActionSet actions_from_text(const std::string& text) {
  return io::read_actions(io::parse_json(text));
}

}  // namespace

TEST_CASE("text in another encoding is refused by name") {
  using namespace std::string_literals;
  CHECK_NOTHROW(io::require_utf8(""));
  CHECK_NOTHROW(io::require_utf8("\xEF\xBB\xBF{\"Zo\u00eb\"}"));
  for (const std::string& wide : {"\xFF\xFE{\0"s, "\xFE\xFF\0{"s, "{\0}\0"s, "\0{\0}"s})
    CHECK_THROWS_WITH(io::require_utf8(wide), mentions("UTF-16; save it as UTF-8"));
  CHECK_THROWS_WITH(io::read_nfg("NFG 1 R\n\"Zo\xEB\""),
                    mentions("line 2 is not UTF-8, but perhaps Latin-1"));
}

TEST_CASE("a .nfg file is known by its first token, and its labels are told apart") {
  CHECK(io::is_nfg("\xEF\xBB\xBF\n NFG 1 R"));
  for (const char* other : {"", "NFGX", "// NFG\n{}"}) CHECK_FALSE(io::is_nfg(other));
  const io::GameDescription game =
      io::read_nfg(R"(NFG 1 R "" {"" "A" "A"} {{"" "1" "l" "l"} {" "} {"r"}} {} 0 0 0 0)")
          .description;
  CHECK(game.names == std::vector<std::string>{"player 1", "A #2", "A #3"});
  CHECK(game.space.actions(0) == ActionSet::named({"1'", "1", "l #3", "l #4"}));
  CHECK(game.space.actions(1).name(0) == "1");
}

TEST_CASE("a coordinate that does not vary gives each action once") {
  CHECK(gap(actions_from_text(R"({"min": [0, 2], "max": [1, 2], "count": 3})").rows(),
            matrix_of({{0, 2}, {0.5, 2}, {1, 2}})) == 0);
}

TEST_CASE("a figure called error is a log line, and a message or an id makes a failure") {
  for (const char* line : {R"({"step": 3, "error": 0.0012})", R"({"step": 3, "error": null})",
                           R"({"error": 0.5})", R"({"step": 3, "error": [0.1, 0.2]})"})
    CHECK(io::is_logged_error(io::parse_json(line)));
  for (const char* line : {R"({"id": 3, "error": 0.5})", R"({"step": 3, "error": "diverged"})",
                           R"({"error": 2})", R"({"step": 3, "error": {"text": "diverged"}})"}) {
    CHECK_FALSE(io::is_logged_error(io::parse_json(line)));
    CHECK_FALSE(io::read_reply(io::parse_json(line), 1).outcome);
  }
  CHECK(io::read_reply(io::parse_json(R"({"utilities": [1], "error": {}})"), 1).outcome);
}

TEST_CASE("a log scale spaces, measures and samples by ratios") {
  const ActionSet decades = ActionSet::logspace(0.01, 100, 5);
  CHECK(decades == ActionSet{0.01, 0.1, 1, 10, 100}.on_log_scale());
  CHECK_FALSE(decades == ActionSet{decades.rows()});
  CHECK(ActionSet::logspace(8, 1, 4) == ActionSet{8, 4, 2, 1}.on_log_scale());
  CHECK(gap(decades.to_unit(decades.rows()), vector_of({0, 0.25, 0.5, 0.75, 1})) < 1e-12);
  CHECK(decades.nearest_index(vector_of({4})) == 3);
  CHECK(decades.nearest_index(vector_of({-1})) == 0);

  const ActionSet box =
      actions_from_text(R"({"min": [0.01, -1], "max": [100, 1], "scale": ["log", "linear"]})");
  CHECK(gap(box.from_unit(vector_of({0.75, 0.75})), vector_of({10, 0.5})) < 1e-12);
  CHECK(gap(box.from_cube(vector_of({0, 0})), box.lower()) == 0);
  CHECK(gap(box.from_cube(vector_of({1, 1})), box.upper()) == 0);
  const ActionSet interval = ActionSet::interval(0.01, 100).on_log_scale();
  CHECK(gap(spread(interval, 5), decades.rows()) < 1e-12);
  const MatrixXd steps = steps_around(interval, vector_of({1}));
  for (Index k = 0; k < steps.rows(); k += 2) CHECK_THAT(steps(k) * steps(k + 1), near(1));
}

TEST_CASE("every kind of action set keeps its scale through a file") {
  const ActionSet decades = ActionSet::logspace(0.003, 70, 9);
  const ActionSet mixed = ActionSet::grid({decades, ActionSet::linspace(-1, 1, 3)});
  CHECK((mixed.is_log(0) && !mixed.is_log(1)));
  const ActionSet box = ActionSet::box(vector_of({1, 2}), vector_of({5, 9}));
  for (const ActionSet& set :
       {decades, mixed, box, box.on_log_scale(), box.on_log_scale({false, true}),
        ActionSet::linspace(1, 5, 5).on_log_scale(), ActionSet{decades.rows()}, ActionSet{1, 1, 1},
        ActionSet{2.0}.on_log_scale(), ActionSet::simplex(3), ActionSet::named({"a", "b"})}) {
    CHECK(actions_from_text(io::to_json(set).dump()) == set);
  }
  CHECK(io::to_json(decades).dump() == R"({"min":0.003,"max":70.0,"count":9,"scale":"log"})");
}

TEST_CASE("a log scale refuses what has no logarithm") {
  for (const char* text : {R"({"min": 0, "max": 1, "scale": "log"})",
                           R"({"min": -1, "max": 1, "count": 3, "scale": "log"})",
                           R"({"values": [1, 0], "scale": "log"})"})
    CHECK_THROWS_WITH(actions_from_text(text), mentions("must be positive"));
  CHECK_THROWS_WITH(actions_from_text(R"({"values": ["a"], "scale": "log"})"), mentions("named"));
  CHECK_THROWS_WITH(actions_from_text(R"({"min": 1, "max": 2, "scale": "ln"})"),
                    mentions(R"(scale: expected "linear" or "log")"));
  CHECK_THROWS_WITH(actions_from_text(R"({"min": 1, "max": 2, "scale": ["log", "log"]})"),
                    mentions("one scale for each coordinate"));
  CHECK_THROWS_WITH(ActionSet::simplex(2).on_log_scale(), mentions("simplex"));
}

TEST_CASE("a search on a log scale finds an equilibrium near the foot of eight decades") {
  const ActionSet rates =
      GENERATE(ActionSet::interval(1e-6, 100).on_log_scale(), ActionSet::logspace(1e-6, 100, 81));
  const ProfileSpace space{std::vector{rates, rates}};
  const AnySimulator simulator = [](const Query& query) -> Outcome {
    const double a = std::log10(query.profile.action(0)[0]) + 4;
    const double b = std::log10(query.profile.action(1)[0]) + 3;
    return vector_of({-a * a + a * b / 2, -b * b - a * b / 2});
  };
  const Profile found = trace(space, simulator, {.budget = 25}).result.profile;
  CHECK_THAT(std::log10(found.action(0)[0]), near(-4, 0.15));
  CHECK_THAT(std::log10(found.action(1)[0]), near(-3, 0.15));
}

}  // namespace testing
