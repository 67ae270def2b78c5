# A sample prints its closing line only if its answer matches a serial reference.
function(sample_test name expected)
  add_test(NAME Samples.${name} COMMAND ${ARGN})
  set_tests_properties(Samples.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "${expected}"
    ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/sim"
    TIMEOUT 120)
endfunction()

# A lattice of w by h has w(h-1) + h(w-1) edges, and w + h - 1 levels from a corner.
set(grid_16_by_32 "512 vertices and 976 edges: reached 512 in 47 levels")
set(grid_1_by_2 "2 vertices and 1 edges: reached 2 in 2 levels")
# R-MAT leaves some vertices without an edge, and the rest within a few steps of the hub.
set(rmat_10 "1024 vertices and 16384 edges: reached [89][0-9][0-9] in [3-5] levels")

sample_test(BfsGridOnCpu "${grid_16_by_32}" samples_bfs --scale 9 --cpu)
sample_test(BfsGridOnSimulatedGpu "${grid_16_by_32}" samples_bfs --scale 9)
sample_test(BfsSmallestGridOnSimulatedGpu "${grid_1_by_2}" samples_bfs --scale 1)
sample_test(BfsRmatOnCpu "${rmat_10}" samples_bfs --graph rmat --scale 10 --cpu)
sample_test(BfsRmatOnSimulatedGpu "${rmat_10}" samples_bfs --graph rmat --scale 10 --seed 7)
sample_test(BfsRefusesTooLargeAScale "--scale: .*not in range" samples_bfs --scale 25)
