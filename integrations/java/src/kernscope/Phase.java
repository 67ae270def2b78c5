package kernscope;

import java.util.Objects;

/** A named range that lasts until it is closed. */
public final class Phase implements AutoCloseable {
  private final Thread thread = Thread.currentThread();
  private long key;

  Phase(String name) {
    Objects.requireNonNull(name, "name");
    if (Native.IS_PROFILED) key = Native.enterPhase(Native.utf8(name));
  }

  /** Ends it. A second call does nothing. */
  @Override
  public void close() {
    if (thread != Thread.currentThread()) {
      throw new IllegalStateException("a phase must be closed by the thread that began it");
    }
    if (key != 0) Native.leavePhase(key);
    key = 0;
  }
}
