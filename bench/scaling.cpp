// A cheap game of any shape, for scaling.py: as a simulator for the command, or run in the library.
//
//     arise_scaling serve GAME.json [SECONDS]      answers queries, each after so long
//     arise_scaling solve GAME.json SETTINGS       takes the settings that a journal keeps

#include <chrono>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include <arise/arise.hpp>
#include <arise/io/game_file.hpp>
#include <arise/io/reply.hpp>
#include <arise/io/settings.hpp>

namespace {

using namespace arise;

/// With numbers, each player has an aim that shifts with the others' mean action. With names, two
/// players gain by matching, and a crowd by avoiding each other.
Outcome play(const ProfileSpace& space, const Query& query) {
  const Profile& x = query.profile;
  const auto players = static_cast<double>(x.players());
  Eigen::VectorXd mean = Eigen::VectorXd::Zero(x.action(0).size());
  std::vector<double> shares(space.actions(0).is_named() ? space.actions(0).size() : 0);
  for (Index i = 0; i < x.players(); ++i) {
    mean += x.action(i) / players;
    if (!shares.empty()) shares[x.index(i)] += 1 / players;
  }
  Eigen::VectorXd paid = 0.01 * x.stream(Random{query.seed}).normals(x.players());
  for (Index i = 0; i < x.players(); ++i) {
    paid[i] += shares.empty() ? -((x.action(i) + 0.6 * mean).array() - 0.55).square().mean()
                              : (players > 2 ? -2 : 2) * shares[x.index(i)] + 0.01 * x.action(i)[0];
  }
  return paid;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 2) return 2;
  const ProfileSpace space = io::read_game(io::parse_json(io::read_file(words[1]))).space;
  if (words[0] == "solve") {
    const io::Json settings = io::parse_json(words.at(2));
    const auto simulate = [&](const Query& query) { return play(space, query); };
    std::cout << solve(space, simulate, io::read_options(settings),
                       NamedRule{settings.value("rule", "deviation")})
                     .evaluations
              << '\n';
    return 0;
  }
  const std::chrono::duration<double> pause{words.size() > 2 ? std::stod(words[2]) : 0};
  for (std::string line; std::getline(std::cin, line);) {
    const io::Json query = io::Json::parse(line);
    io::Json reply = io::to_json(
        Reply::of(play(space, {0, io::read_profile(space, query), query["seed"].get<Seed>()})));
    reply["id"] = query["id"];
    std::this_thread::sleep_for(pause);
    std::cout << reply << '\n' << std::flush;
  }
}
