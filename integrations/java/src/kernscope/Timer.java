package kernscope;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;

/** A phase that is also timed. Its times can be read after it is closed. */
public final class Timer implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  private final long handle;

  Timer(long handle) {
    this.handle = handle;
    CLEANER.register(this, () -> Native.releaseTimer(handle));
  }

  /** Ends it, without waiting for the GPU. A second call does nothing. */
  @Override
  public synchronized void close() {
    Native.endTimer(handle);
    Reference.reachabilityFence(this);
  }

  /** Ends it, and gives its time on the host. */
  public synchronized double hostNs() {
    double ns = Native.hostNs(handle);
    Reference.reachabilityFence(this);
    return ns;
  }

  /** Ends it, and waits for its work. NaN if there is no GPU time. */
  public synchronized double gpuNs() {
    double ns = Native.gpuNs(handle);
    Reference.reachabilityFence(this);
    return ns;
  }
}
