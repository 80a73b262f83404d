import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;

/** Accesses the members that Spark does not make public. */
final class Reflection {
  static Object createInstance(String className, Object... arguments) {
    return runReflectiveCall(className, () -> {
      for (var constructor : Class.forName(className).getDeclaredConstructors()) {
        if (acceptsArguments(constructor, arguments)) {
          return constructor.newInstance(arguments);
        }
      }
      throw new NoSuchMethodException(className);
    });
  }

  /** {@code target} is an object, or the class of a static method. */
  static Object invokeMethod(Object target, String name, Object... arguments) {
    return runReflectiveCall(name, () -> {
      Class<?> type = target instanceof Class<?> staticType ? staticType : target.getClass();
      for (var method : type.getDeclaredMethods()) {
        if (matchesMemberName(method.getName(), name) && acceptsArguments(method, arguments)) {
          return method.invoke(target, arguments);
        }
      }
      throw new NoSuchMethodException(name);
    });
  }

  static void setField(Object target, String name, Object value) {
    runReflectiveCall(name, () -> {
      for (Field field : target.getClass().getDeclaredFields()) {
        if (matchesMemberName(field.getName(), name)) {
          field.setAccessible(true);
          field.set(target, value);
          return null;
        }
      }
      throw new NoSuchFieldException(name);
    });
  }

  static Class<?> loadClass(String className) {
    return (Class<?>) runReflectiveCall(className, () -> Class.forName(className));
  }

  /** Scala prefixes a private member with its class when a companion or an inner class uses it. */
  private static boolean matchesMemberName(String actual, String name) {
    return actual.equals(name) || actual.endsWith("$$" + name);
  }

  private static boolean acceptsArguments(Executable executable, Object[] arguments) {
    executable.setAccessible(true);
    return executable.getParameterCount() == arguments.length;
  }

  private static Object runReflectiveCall(String name, ReflectiveCall call) {
    try {
      return call.invokeMember();
    } catch (InvocationTargetException error) {
      throw new IllegalStateException(error.getCause());
    } catch (ReflectiveOperationException error) {
      throw new OracleException("cannot access " + name, error);
    }
  }

  private interface ReflectiveCall {
    Object invokeMember() throws ReflectiveOperationException;
  }
}
