#include <kernscope/kernscope.hpp>

int main() {
  for (int step = 0; step < 3; ++step) const kernscope::Phase phase{"consume"};
}
