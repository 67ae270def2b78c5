package jcuda.driver;

public class CUstream extends jcuda.NativePointerObject {
  public CUstream(long handle) {
    super(handle);
  }
}
