import kernscope.Kernscope;

public class Phases {
  static final int COUNT = 20_000;

  static void measure(String name, Runnable once) {
    long best = Long.MAX_VALUE;
    for (int round = 0; round < 30; ++round) {
      long start = System.nanoTime();
      for (int index = 0; index < COUNT; ++index) once.run();
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.println(name + "\t" + (double) best / COUNT);
  }

  public static void main(String[] arguments) {
    measure("phase", () -> Kernscope.phase("x").close());
    measure("timer", () -> Kernscope.timer("x").close());
    Kernscope.resetTimers();
  }
}
