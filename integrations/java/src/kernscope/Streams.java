package kernscope;

import java.lang.reflect.Method;

/** Reads JCuda's stream handles, which are not public, without depending on JCuda. */
final class Streams {
  private static final ClassValue<Method> GETTERS =
      new ClassValue<>() {
        @Override
        protected Method computeValue(Class<?> type) {
          try {
            return getterOf(type);
          } catch (NoSuchMethodException | RuntimeException cause) {
            throw new IllegalArgumentException("not a JCuda stream: " + type.getName(), cause);
          }
        }
      };

  private Streams() {}

  static long handleOf(Object stream) {
    if (stream == null) return 0;
    if (stream instanceof Long || stream instanceof Integer) return ((Number) stream).longValue();
    try {
      return (Long) GETTERS.get(stream.getClass()).invoke(stream);
    } catch (ReflectiveOperationException cause) {
      throw new IllegalArgumentException("cannot read the handle of " + stream, cause);
    }
  }

  // A context or an event has such a handle too, and the driver must not be given it as a stream.
  private static Method getterOf(Class<?> type) throws NoSuchMethodException {
    String name = type.getName();
    if (!name.equals("jcuda.driver.CUstream") && !name.equals("jcuda.runtime.cudaStream_t")) {
      if (type.getSuperclass() == null) throw new NoSuchMethodException("getNativePointer");
      return getterOf(type.getSuperclass());
    }
    Method getter = type.getSuperclass().getDeclaredMethod("getNativePointer");
    getter.setAccessible(true);
    return getter;
  }
}
