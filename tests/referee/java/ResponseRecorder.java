import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.apache.hadoop.yarn.webapp.WebApp;

/** Saves the REST responses of a running ResourceManager in the case's directory. */
final class ResponseRecorder {
  private static final List<String> PATHS = List.of("/ws/v1/cluster/scheduler", "/conf", "/ws/v1/cluster/nodes",
      "/ws/v1/cluster/get-node-labels", "/ws/v1/cluster/info");

  private ResponseRecorder() {}

  /** The settings that start the web application on loopback. Port 0 selects a free port. */
  static Map<String, String> buildWebSettings(String port) {
    return new HashMap<>(
        Map.of("mockrm.webapp.enabled", "true", "yarn.resourcemanager.webapp.address", "127.0.0.1:" + port));
  }

  static void recordResponses(MockCluster cluster, Map<String, Object> result) throws Exception {
    JsonNode jobs = cluster.readJson("jobs.json").path("jobs");
    if (!Main.tryStartCluster(cluster, jobs, buildWebSettings("0"), result)) return;
    reloadZeroResource();
    cluster.registerNodes();
    if (!jobs.isEmpty()) new JobRunner(cluster).runJobs(jobs);
    // The heartbeat of a MockNM has no utilization, and /nodes fails on a node without one.
    for (SchedulerNode node : cluster.getCapacityScheduler().getAllNodes()) {
      node.setNodeUtilization(ResourceUtilization.newInstance(0, 0, 0));
    }
    String version = YarnVersionInfo.getVersion();
    Path directory = cluster.caseDirectory.resolve("responses-" + version.substring(0, version.lastIndexOf('.')));
    Files.createDirectories(directory);
    for (String path : PATHS) {
      for (String format : List.of("json", "xml")) {
        URI address = URI.create("http://127.0.0.1:" + getWebPort(cluster) + path);
        Path file = directory.resolve(Path.of(path).getFileName() + "." + format);
        downloadResponse(address, "application/" + format, file);
      }
    }
    Main.addQueueResults(cluster, result);
  }

  /** /scheduler shows the allocation limits of Resources.none(), which otherwise stay those of the JVM's first case. */
  private static void reloadZeroResource() throws ReflectiveOperationException {
    Method initializer = Resources.none().getClass().getDeclaredMethod("initResourceMap");
    initializer.setAccessible(true);
    initializer.invoke(Resources.none());
  }

  private static int getWebPort(MockCluster cluster) throws ReflectiveOperationException {
    Method getter = ResourceManager.class.getDeclaredMethod("getWebapp");
    getter.setAccessible(true);
    return ((WebApp) getter.invoke(cluster.resourceManager)).port();
  }

  private static void downloadResponse(URI address, String mediaType, Path file) throws IOException {
    URLConnection connection = address.toURL().openConnection(Proxy.NO_PROXY);
    connection.setRequestProperty("Accept", mediaType);
    try (InputStream body = connection.getInputStream()) {
      Files.copy(body, file, StandardCopyOption.REPLACE_EXISTING);
    }
  }
}
