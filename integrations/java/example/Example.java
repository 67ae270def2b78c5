import kernscope.Kernscope;

public class Example {
  public static void main(String[] arguments) {
    for (int step = 0; step < 3; ++step) {
      try (var timer = Kernscope.timer("step#" + step); var phase = Kernscope.phase("total")) {
        Kernscope.note("edges", java.util.stream.LongStream.range(0, 100_000).count());
      }
    }
  }
}
