import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.client.cli.CliFrontend;
import org.apache.flink.client.deployment.ClusterClientFactory;
import org.apache.flink.client.deployment.DefaultClusterClientServiceLoader;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.yarn.YarnClusterClientFactory;
import org.apache.flink.yarn.cli.FlinkYarnSessionCli;

/** Runs the Java class behind bin/flink or bin/yarn-session.sh on one command line. */
class ClientRunner {
  /** Finds no factory for Kubernetes or a standalone cluster, so that nothing connects to one. */
  static class YarnOnlyServiceLoader extends DefaultClusterClientServiceLoader {
    @Override
    public <T> ClusterClientFactory<T> getClusterClientFactory(Configuration configuration) {
      ClusterClientFactory<T> factory = super.getClusterClientFactory(configuration);
      if (!((Object) factory instanceof YarnClusterClientFactory)) {
        throw new IllegalStateException("the target is not YARN");
      }
      return factory;
    }
  }

  /**
   * Returns the client's error message. Each process size of the shipped config.yaml is added only if Flink finds
   * that the command line gives no size for that process.
   */
  static String runClient(String[] arguments) throws Exception {
    Configuration configuration = createConfiguration();
    while (true) {
      String output = captureOutput(arguments, configuration);
      if (!output.contains("need to be configured explicitly")) {
        List<String> causes = output.lines().filter(line -> line.matches("(Caused by: )?[\\w.$]+Exception.*")).toList();
        return causes.isEmpty() ? output.strip().lines().findFirst().orElse("") : causes.getLast();
      }
      if (output.contains("TaskManager memory configuration failed")) {
        configuration.setString("taskmanager.memory.process.size", "1728m");
      } else {
        configuration.setString("jobmanager.memory.process.size", "1600m");
      }
    }
  }

  private static Configuration createConfiguration() throws Exception {
    Configuration configuration = new Configuration();
    configuration.setString("taskmanager.numberOfTaskSlots", "1");
    configuration.setString("parallelism.default", "1");
    // An empty jar is uploaded instead of the distribution.
    configuration.setString("yarn.flink-dist-jar", Path.of("flink-dist.jar").toUri().toString());
    configuration.setString("yarn.staging-directory", Files.createTempDirectory("staging").toUri().toString());
    configuration.setString("flink.yarn.ipc.rpc.class", StubResourceManager.class.getName());
    configuration.setString("flink.yarn.resourcemanager.hostname", "127.0.0.1");
    configuration.setString(
        "flink.yarn.scheduler.minimum-allocation-mb", StubResourceManager.cluster.get("minimumAllocationMb").asText());
    return configuration;
  }

  private static String captureOutput(String[] arguments, Configuration configuration) {
    PrintStream standardOutput = System.out;
    PrintStream standardError = System.err;
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    System.setOut(new PrintStream(output));
    System.setErr(System.out);
    try {
      runProgram(arguments[0], Arrays.copyOfRange(arguments, 1, arguments.length), configuration.clone());
    } catch (Exception failure) {
      failure.printStackTrace();
    } finally {
      System.setOut(standardOutput);
      System.setErr(standardError);
    }
    return output.toString();
  }

  private static void runProgram(String program, String[] arguments, Configuration configuration) throws Exception {
    String directory = Path.of("").toAbsolutePath().toString();
    var loader = new YarnOnlyServiceLoader();
    if (program.equals("flink")) {
      new CliFrontend(configuration, loader, CliFrontend.loadCustomCommandLines(configuration, directory))
          .parseAndRun(arguments);
      return;
    }
    // yarn-session.sh puts this option before the user's.
    List<String> sessionArguments = new ArrayList<>(List.of("-j", directory + "/flink-dist.jar"));
    sessionArguments.addAll(List.of(arguments));
    new FlinkYarnSessionCli(configuration, loader, directory, "", "", false).run(sessionArguments.toArray(String[]::new));
  }
}
