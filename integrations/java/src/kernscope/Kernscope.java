package kernscope;

import java.nio.charset.StandardCharsets;

/** Phases, timers and notes for GPU code. Any thread may call any method. */
public final class Kernscope {
  private Kernscope() {}

  /** Begins a named range for a profiler to time. Close it on the same thread. */
  public static Phase phase(String name) {
    return new Phase(name);
  }

  /** Begins a phase that is also timed, on the host and on the legacy default stream. */
  public static Timer timer(String name) {
    return timer(name, 0);
  }

  /** The same on the stream with this handle, which must outlive the timer. */
  public static Timer timer(String name, long stream) {
    return new Timer(Native.beginTimer(Native.utf8(name), stream));
  }

  /** The same on JCuda's {@code CUstream} or {@code cudaStream_t}; null is the default stream. */
  public static Timer timer(String name, Object stream) {
    return timer(name, Streams.handleOf(stream));
  }

  /** Attaches a number to the thread's open phase or, outside any, to the run. */
  public static void note(String name, long number) {
    Native.noteInteger(Native.utf8(name), number);
  }

  /** The same for a real number. */
  public static void note(String name, double number) {
    Native.note(Native.utf8(name), number);
  }

  /** Waits for the timers that have ended, and gives their table, which then does not print. */
  public static String timerTable() {
    return new String(Native.timerTable(), StandardCharsets.UTF_8);
  }

  /** Reads all timers that have ended. Call it before a context is destroyed. */
  public static void waitForTimers() {
    Native.waitForTimers();
  }

  /** Clears the table. */
  public static void resetTimers() {
    Native.resetTimers();
  }
}
