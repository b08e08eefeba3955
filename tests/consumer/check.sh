#!/usr/bin/env bash
# usage: check.sh package|subdirectory|fetch SOURCE_FOLDER WORK_FOLDER
# Builds and runs a user's project, with every dependency but Eigen hidden from it.
set -euo pipefail
route=$1 source=$2 work=$3
rm -rf "$work"
only_eigen=(--no-warn-unused-cli "-DCMAKE_DISABLE_FIND_PACKAGE_"{Catch2,CLI11,fmt,nlohmann_json,benchmark}"=ON")
arise=$source sources=small.cpp compiled="$source/examples/docs/first_solve.cpp;second_unit.cpp"
[[ $route != subdirectory ]] || compiled=

if [[ $route == package ]]; then
  arise=$work/prefix sources=$compiled
  cmake -S "$source" -B "$work/arise" -DBUILD_TESTING=OFF "${only_eigen[@]}"
  cmake --build "$work/arise"
  cmake --install "$work/arise" --prefix "$arise"
elif [[ $route == fetch ]]; then
  arise=$work/repository
  git init --quiet --initial-branch=main "$arise"
  cp -R "$source"/{CMakeLists.txt,cmake,include} "$arise"
  git -C "$arise" add .
  git -C "$arise" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false \
    commit --quiet --message=test
fi

cmake -S "$source/tests/consumer" -B "$work/consumer" -DROUTE="$route" -DARISE="$arise" \
  -DSOURCES="$sources" -DCOMPILED_SOURCES="$compiled" "${only_eigen[@]}"
cmake --build "$work/consumer"
"$work/consumer/consumer"
[[ -z $compiled ]] || "$work/consumer/compiled_consumer" | grep "^(0.4, 0.4)"
