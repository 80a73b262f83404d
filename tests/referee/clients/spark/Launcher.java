import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Converts the command line of a script in Spark's bin directory to the arguments of the class SparkSubmit. */
final class Launcher {
  private static final String SUBMIT_CLASS = "org.apache.spark.deploy.SparkSubmit";
  private static final Pattern MAX_HEAP_SIZE = Pattern.compile(" MaxHeapSize += (\\d+)");
  /** The arguments that each script puts before the user's. */
  private static final Map<String, List<String>> SCRIPT_ARGUMENTS = Map.of(
      "spark-shell", List.of("--class", "org.apache.spark.repl.Main", "--name", "Spark shell"),
      "spark-sql", List.of("--class", "org.apache.spark.sql.hive.thriftserver.SparkSQLCLIDriver"),
      "pyspark", List.of("pyspark-shell-main", "--name", "PySparkShell"));
  private static final Map<String, String> JVM_OUTPUTS = new HashMap<>();

  /** {@code commandLine} begins with the name of the script. */
  @SuppressWarnings("unchecked")
  static List<String> buildSubmitArguments(List<String> commandLine) {
    var arguments = new ArrayList<>(SCRIPT_ARGUMENTS.getOrDefault(commandLine.getFirst(), List.of()));
    arguments.addAll(commandLine.subList(1, commandLine.size()));
    var environment = new HashMap<String, String>();
    Object builder = Reflection.createInstance("org.apache.spark.launcher.SparkSubmitCommandBuilder", arguments);
    var command = (List<String>) Reflection.invokeMethod(builder, "buildCommand", environment);
    String pythonArguments = environment.get("PYSPARK_SUBMIT_ARGS");
    if (pythonArguments != null) {
      // The Python shell starts spark-submit again with these.
      Class<?> utilities = Reflection.loadClass("org.apache.spark.launcher.CommandBuilderUtils");
      var nested = new ArrayList<>(List.of("spark-submit"));
      nested.addAll((List<String>) Reflection.invokeMethod(utilities, "parseOptionString", pythonArguments));
      return buildSubmitArguments(nested);
    }
    int classIndex = command.indexOf(SUBMIT_CLASS);
    SampleApplication.driverHeapBytes = measureHeapSize(command.subList(0, classIndex));
    return command.subList(classIndex + 1, command.size());
  }

  /** Starts a JVM with the -Xmx of {@code command}, and returns its heap size in bytes, or null without -Xmx. */
  static String measureHeapSize(List<String> command) {
    for (String option : command) {
      if (option.startsWith("-Xmx")) {
        String output = JVM_OUTPUTS.computeIfAbsent(option, Launcher::startJvm);
        var matcher = MAX_HEAP_SIZE.matcher(output);
        if (!matcher.find()) {
          throw new IllegalArgumentException("the JVM does not start with " + option + ": " + output.strip());
        }
        return matcher.group(1);
      }
    }
    return null;
  }

  private static String startJvm(String heapOption) {
    String java = System.getProperty("java.home") + "/bin/java";
    var builder = new ProcessBuilder(java, heapOption, "-XX:+UseG1GC", "-XX:+PrintFlagsFinal", "-version");
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    try (var output = builder.redirectErrorStream(true).start().inputReader()) {
      return output.readAllAsString();
    } catch (IOException error) {
      throw new OracleException("cannot start " + java, error);
    }
  }
}
