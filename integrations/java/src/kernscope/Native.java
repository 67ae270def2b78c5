package kernscope;

import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;

/** libkernscope_jni.so. Text crosses as UTF-8, since JNI's own encoding is not quite that. */
final class Native {
  static {
    Path library = besideJar();
    if (library != null && Files.exists(library)) {
      System.load(library.toString());
    } else {
      System.loadLibrary("kernscope_jni");
    }
  }

  /** A constant, so that the compiler drops phases when nothing records. */
  static final boolean IS_PROFILED = isProfiled();

  private Native() {}

  // The jar is installed in PREFIX/share/kernscope/java.
  private static Path besideJar() {
    CodeSource source = Native.class.getProtectionDomain().getCodeSource();
    if (source == null || !source.getLocation().getProtocol().equals("file")) return null;
    try {
      Path jar = Path.of(source.getLocation().toURI());
      return jar.resolveSibling("../../../lib/libkernscope_jni.so").normalize();
    } catch (URISyntaxException notAPath) {
      return null;
    }
  }

  static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static native boolean isProfiled();

  static native long enterPhase(byte[] name);

  static native void leavePhase(long key);

  static native void note(byte[] name, double number);

  static native void noteInteger(byte[] name, long number);

  static native long beginTimer(byte[] name, long stream);

  static native void endTimer(long timer);

  static native double hostNs(long timer);

  static native double gpuNs(long timer);

  static native void releaseTimer(long timer);

  static native byte[] timerTable();

  static native void waitForTimers();

  static native void resetTimers();
}
