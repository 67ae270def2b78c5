/** `java WrongPhase.java /ABSOLUTE/PATH/libscenario.so`: the wrong-phase scenario. */
public class WrongPhase {
  static native void warmUp();

  static native void launch(int microseconds);

  static native void readBack();

  public static void main(String[] arguments) {
    System.load(arguments[0]);
    warmUp();
    long model = 0, loss = 0;
    for (int step = 0; step < 20; ++step) {
      long start = System.nanoTime();
      launch(4000);
      long middle = System.nanoTime();
      launch(100);
      readBack();
      loss += System.nanoTime() - middle;
      model += middle - start;
    }
    System.out.println(model + " " + loss);
  }
}
