import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;

/** Reads a file with one JSON case on each line, and prints what Flink requests for each. See README.md. */
public class Oracle {
  static final ObjectMapper JSON = new ObjectMapper();

  public static void main(String[] arguments) throws Exception {
    // Host names on a command line resolve from this file, never through DNS.
    Path hosts = Files.createTempFile("hosts", "");
    Files.writeString(hosts, "127.0.0.1 localhost\n");
    System.setProperty("jdk.net.hosts.file", hosts.toString());
    System.setProperty("slf4j.internal.verbosity", "ERROR");
    Logger.getRootLogger().setLevel(Level.OFF);

    PrintStream output = System.out;
    for (String line : Files.readAllLines(Path.of(arguments[0]))) {
      output.println(evaluateCase(JSON.readTree(line)));
    }
    output.flush();
    // Skips the shutdown hooks that Flink leaves behind for each interrupted deployment.
    Runtime.getRuntime().halt(0);
  }

  static ObjectNode evaluateCase(JsonNode testCase) throws Exception {
    StubResourceManager.resetState(testCase.get("cluster"));
    String message = ClientRunner.runClient(JSON.treeToValue(testCase.get("arguments"), String[].class));
    ObjectNode result = JSON.createObjectNode();
    ApplicationSubmissionContext submission = StubResourceManager.submission;
    if (submission == null) {
      return result.put("outcome", "not-submitted").put("message", message);
    }
    result.put("queue", submission.getQueue()).put("name", submission.getApplicationName());
    if (submission.getPriority() != null) {
      result.put("priority", submission.getPriority().getPriority());
    }
    result.set("am", describeRequest(submission.getResource(), submission.getNodeLabelExpression()));
    try {
      var requests = JobManager.requestTaskManagers(submission);
      if (!requests.isEmpty()) {
        var first = requests.getFirst();
        result.set("taskManagers",
            describeRequest(first.getCapability(), first.getNodeLabelExpression()).put("count", requests.size()));
      }
      return result.put("outcome", "submitted");
    } catch (Exception failure) {
      Throwable cause = failure;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      return result.put("outcome", "jobmanager-failed").put("message", cause + " in " + cause.getStackTrace()[1]);
    }
  }

  static ObjectNode describeRequest(Resource resource, String label) {
    ObjectNode request = JSON.createObjectNode().put("label", label);
    ObjectNode values = request.putObject("resources");
    for (ResourceInformation entry : StubResourceManager.decodeResource(resource).getResources()) {
      if (entry.getValue() != 0) {
        values.put(entry.getName(), entry.getValue());
      }
    }
    return request;
  }
}
