package jcuda;

/** Stands in for JCuda's class, which hides its handle in the same way. */
public abstract class NativePointerObject {
  private final long handle;

  protected NativePointerObject(long handle) {
    this.handle = handle;
  }

  protected long getNativePointer() {
    return handle;
  }
}
