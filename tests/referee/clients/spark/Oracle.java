import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkSubmit;
import org.apache.spark.deploy.SparkSubmitAction;
import org.apache.spark.deploy.SparkSubmitArguments;
import org.apache.spark.resource.ResourceProfile$;
import scala.Option;
import scala.Tuple4;
import scala.collection.immutable.Seq;

/**
 * Submits each case of a JSON Lines file with Spark's own code, and writes what reached YARN to a second file.
 *
 * <p>oracle.py prepares the working directory and the environment variables that Spark needs.
 */
public final class Oracle {
  private static final ObjectMapper JSON = new ObjectMapper();

  public static void main(String[] arguments) throws Exception {
    configureJvm();
    try (var output = Files.newBufferedWriter(Path.of(arguments[1]))) {
      for (String line : Files.readAllLines(Path.of(arguments[0]))) {
        output.write(JSON.writeValueAsString(evaluateCase(JSON.readTree(line))));
        output.newLine();
        output.flush();
      }
    }
    System.exit(0);
  }

  /** These are system properties, so that a case cannot disable them as it can disable spark-defaults.conf. */
  private static void configureJvm() {
    System.setProperty("log4j2.configurationFile", "conf/log4j2.properties");
    System.setProperty("spark.driver.bindAddress", "127.0.0.1");
    System.setProperty("spark.ui.enabled", "false");
    System.setProperty("spark.hadoop.yarn.ipc.rpc.class", RecordingYarnRpc.class.getName());
    System.setProperty("spark.hadoop.yarn.resourcemanager.hostname", "127.0.0.1");
    System.setProperty("spark.yarn.stagingDir", "file:" + System.getProperty("java.io.tmpdir"));
    System.setProperty("spark.yarn.jars", "local:/spark/jars/*");
    System.setProperty("spark.yarn.clientLaunchMonitorInterval", "1ms");
    System.setProperty("spark.scheduler.minRegisteredResourcesRatio", "0");
    System.setProperty("spark.resources.discoveryPlugin", DeviceDiscovery.class.getName());
    UserGroupInformation.setLoginUser(UserGroupInformation.createRemoteUser("analyst"));
  }

  private static Map<String, Object> evaluateCase(JsonNode testCase) {
    declareResourceTypes(testCase.get("units"));
    ResourceProfile$.MODULE$.clearDefaultProfile();
    var result = new LinkedHashMap<String, Object>();
    result.put("case", testCase.get("case").asText());
    RecordingYarnRpc.resetState(result, testCase.get("maximumMemory").asLong());
    var commandLine = new ArrayList<String>();
    for (JsonNode argument : testCase.get("arguments")) {
      commandLine.add(argument.asText());
    }
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    try {
      List<String> submitArguments = Launcher.buildSubmitArguments(commandLine);
      new InterceptingSubmit().doSubmit(submitArguments.toArray(String[]::new));
    } catch (OracleException error) {
      result.put("oracleFailed", error.toString());
    } catch (Exception | AssertionError error) {
      result.put("rejectedBy", result.containsKey("am") ? "driver" : "client");
      result.put("message", describeRootCause(error));
    } finally {
      Thread.currentThread().setContextClassLoader(loader);
    }
    return result;
  }

  private static void declareResourceTypes(JsonNode units) {
    var configuration = new Configuration(false);
    var names = new ArrayList<String>();
    for (var entry : units.properties()) {
      names.add(entry.getKey());
      configuration.set("yarn.resource-types." + entry.getKey() + ".units", entry.getValue().asText());
    }
    configuration.set("yarn.resource-types", String.join(",", names));
    ResourceUtils.resetResourceTypes(configuration);
  }

  private static String describeRootCause(Throwable error) {
    while (error.getCause() != null) {
      error = error.getCause();
    }
    return error.getClass().getSimpleName() + ": " + error.getMessage();
  }

  /** spark-submit, with {@link SampleApplication} instead of the main class. */
  private static final class InterceptingSubmit extends SparkSubmit {
    @Override
    public SparkSubmitArguments parseArguments(String[] arguments) {
      SparkSubmitArguments parsed = super.parseArguments(arguments);
      if (parsed.packages() != null || parsed.keytab() != null) {
        throw new OracleException("--packages and --keytab would use the network", null);
      }
      if (parsed.action() != SparkSubmitAction.SUBMIT() || !parsed.master().startsWith("yarn")) {
        throw new IllegalArgumentException("the line submits no application to YARN");
      }
      return parsed;
    }

    @Override
    public Tuple4<Seq<String>, Seq<String>, SparkConf, String> prepareSubmitEnvironment(
        SparkSubmitArguments arguments, Option<Configuration> configuration) {
      var prepared = super.prepareSubmitEnvironment(arguments, configuration);
      return new Tuple4<>(prepared._1(), prepared._2(), prepared._3(), SampleApplication.class.getName());
    }
  }
}
