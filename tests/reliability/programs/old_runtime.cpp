int runtime_version() {
  return 3;
}
