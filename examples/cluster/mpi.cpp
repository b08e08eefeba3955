// One solver rank feeds the other ranks, which simulate: mpiexec -n 3 arise_mpi

#include <cstdint>
#include <iostream>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <mpi.h>

#include <arise/arise.hpp>
#include <arise/games/budget_allocation.hpp>

namespace {

// A query travels as its seed and action numbers, and an empty one means "stop". An answer travels
// as its utilities, and an empty one means "failed".
using Message = std::vector<std::int64_t>;

void send(const Message& message, int rank) {
  MPI_Send(message.data(), static_cast<int>(message.size()), MPI_INT64_T, rank, 0, MPI_COMM_WORLD);
}

/// Shortens `values` to what arrives from any rank, and returns that rank.
template <class T>
int receive(std::vector<T>& values, MPI_Datatype type) {
  MPI_Status status;
  int count = static_cast<int>(values.size());
  MPI_Recv(values.data(), count, type, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
  MPI_Get_count(&status, type, &count);
  values.resize(count);
  return status.MPI_SOURCE;
}

void simulate(const arise::FormulaGame& game) {
  while (true) {
    Message query(1 + game.space().players());
    receive(query, MPI_INT64_T);
    if (query.empty()) return;
    Eigen::VectorXd utilities;
    try {
      arise::Random random(query[0]);
      utilities = game.simulate(game.space().profile({query.begin() + 1, query.end()}), random);
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
    }
    MPI_Send(utilities.data(), static_cast<int>(utilities.size()), MPI_DOUBLE, 0, 0,
             MPI_COMM_WORLD);
  }
}

void solve(const arise::ProfileSpace& space, int ranks) {
  // Engine is arise::Solver, compiled once for all the examples.
  arise::Solver solver{space, {.epsilon = 0.05}};
  std::vector<std::optional<int>> query_at(ranks);
  std::set<int> helpers;
  while (true) {
    for (int rank = 1; rank < ranks; ++rank) {
      const std::optional<arise::Query> query = query_at[rank] ? std::nullopt : solver.ask();
      if (!query) continue;
      Message message{query->seed};
      for (const arise::Index index : query->profile.indices()) message.push_back(index);
      send(message, rank);
      query_at[rank] = query->id;
    }
    if (solver.pending().empty()) break;

    std::vector<double> utilities(space.players());
    const int rank = receive(utilities, MPI_DOUBLE);
    const int id = *std::exchange(query_at[rank], std::nullopt);
    if (utilities.empty()) {
      solver.fail(id, "the simulator threw");
    } else {
      solver.tell(id, Eigen::Map<const Eigen::VectorXd>(utilities.data(), space.players()));
    }
    helpers.insert(rank);
  }
  for (int rank = 1; rank < ranks; ++rank) send({}, rank);
  const arise::Result result = solver.result();
  std::cout << result.stop << " at " << result.profile << " after " << result.evaluations
            << " calls from " << helpers.size() << " simulator ranks\n";
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const arise::FormulaGame game = arise::games::budget_allocation();
  if (ranks < 2) {
    std::cerr << "it needs at least two ranks: mpiexec -n 3 arise_mpi\n";
  } else if (rank == 0) {
    solve(game.space(), ranks);
  } else {
    simulate(game);
  }
  MPI_Finalize();
  return ranks < 2 ? 2 : 0;
}
