// An injection library that leaves the work to the test that links it.

extern "C" {

void (*on_injection)() = nullptr;

int InitializeInjection() {
  on_injection();
  return 1;
}
}
