foreach(source docs/first_solve docs/own_game_and_kernel docs/own_model docs/by_hand docs/crowd
               games/saddle games/rps games/hotelling games/budget_allocation)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source}.cpp)
  target_link_libraries(example_${name} PRIVATE arise_own)
endforeach()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  add_executable(arise_mpi cluster/mpi.cpp)
  target_link_libraries(arise_mpi PRIVATE arise_own MPI::MPI_CXX)
endif()
