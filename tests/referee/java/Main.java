import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import org.apache.hadoop.util.ExitUtil;
import org.apache.log4j.*;

/** The commands of ../referee. Each prints one line of JSON for each case. */
public final class Main {
  static final ObjectMapper JSON = new ObjectMapper();
  static final Path TEMPORARY_DIRECTORY = Path.of(System.getProperty("referee.tmpdir"));
  private static final int TIMEOUT_SECONDS = Integer.parseInt(System.getenv().getOrDefault("REFEREE_SECONDS", "30"));
  /** The process's standard output. System.out is redirected, because Hadoop prints to it. */
  private static final PrintStream OUTPUT =
      new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);

  public static void main(String[] arguments) throws Exception {
    configureJvm();
    String command = arguments[0];
    int caseCount = command.equals("serve") ? 1 : arguments.length - 1;
    boolean isStock = command.equals("responses") || "1".equals(System.getenv("REFEREE_STOCK"));
    boolean hasTimeout = command.equals("answer") || command.equals("responses");
    Timer watchdog = new Timer(true);
    for (int caseNumber = 1; caseNumber <= caseCount; caseNumber++) {
      String casePath = arguments[caseNumber];
      TimerTask timeoutTask = createTimeoutTask(casePath, caseNumber);
      if (hasTimeout) watchdog.schedule(timeoutTask, TIMEOUT_SECONDS * 1000L);
      Map<String, Object> result = new LinkedHashMap<>(Map.of("case", casePath));
      try (MockCluster cluster = new MockCluster(Path.of(casePath), isStock)) {
        switch (command) {
          case "answer" -> evaluateCase(cluster, result);
          case "responses" -> ResponseRecorder.recordResponses(cluster, result);
          case "time" -> measureRefreshTimes(cluster, result);
          case "serve" -> serveRestApi(cluster, arguments.length > 2 ? arguments[2] : "8088");
          default -> throw new IllegalArgumentException("unknown command " + command);
        }
      } catch (Exception | AssertionError | LinkageError failure) {
        failure.printStackTrace();
        result.put("refereeFailed", describeRootCause(failure));
      }
      timeoutTask.cancel();
      OUTPUT.println(JSON.writeValueAsString(result));
    }
    Runtime.getRuntime().halt(0);
  }

  /** Starts the ResourceManager with the groups of the users in {@code jobs}, and adds {@code starts} to the result. */
  static boolean tryStartCluster(
      MockCluster cluster, JsonNode jobs, Map<String, String> overrides, Map<String, Object> result) {
    Map<String, String> settings = new HashMap<>(overrides);
    settings.put(JobRunner.GROUP_MAPPING_KEY, JobRunner.formatGroupMapping(jobs));
    try {
      cluster.startResourceManager(settings);
    } catch (Exception rejection) {
      result.put("starts", false);
      result.put("message", describeRootCause(rejection));
      return false;
    }
    result.put("starts", true);
    return true;
  }

  /** Adds {@code queues} to the result, and {@code settings} if the case has probes. */
  static void addQueueResults(MockCluster cluster, Map<String, Object> result) throws Exception {
    result.put("queues", QueueReader.readCapacityQueues(cluster));
    JsonNode probes = cluster.readJson("probes.json").path("users");
    if (!probes.isEmpty()) result.put("settings", SettingsReader.readSettings(cluster, probes));
  }

  static String describeRootCause(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null && cause.getCause() != cause) cause = cause.getCause();
    String firstLine = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
    return cause.getClass().getSimpleName() + ": " + firstLine;
  }

  private static void configureJvm() {
    if (System.getenv("REFEREE_LOG") == null) {
      LogManager.getLoggerRepository().setThreshold(Level.OFF);
      System.setErr(new PrintStream(OutputStream.nullOutputStream()));
    }
    System.setOut(System.err);
    ExitUtil.disableSystemExit();
    Thread.currentThread().setContextClassLoader(new CaseClassLoader());
  }

  /** The task halts the JVM, after writing {@code caseNumber} to a file so that ../referee can skip that many cases. */
  private static TimerTask createTimeoutTask(String casePath, int caseNumber) {
    return new TimerTask() {
      @Override
      public void run() {
        String message = "no answer in " + TIMEOUT_SECONDS + " s";
        try {
          OUTPUT.println(JSON.writeValueAsString(Map.of("case", casePath, "refereeFailed", message)));
          Files.writeString(TEMPORARY_DIRECTORY.resolve("completed-count"), String.valueOf(caseNumber));
        } catch (IOException failure) {
          failure.printStackTrace();
        }
        Runtime.getRuntime().halt(1);
      }
    };
  }

  private static void evaluateCase(MockCluster cluster, Map<String, Object> result) throws Exception {
    JsonNode jobs = cluster.readJson("jobs.json").path("jobs");
    if (!tryStartCluster(cluster, jobs, Map.of(), result)) return;
    cluster.registerNodes();
    if (cluster.usesFairScheduler()) {
      result.put("queues", QueueReader.readFairQueues(cluster));
      return;
    }
    addQueueResults(cluster, result);
    if (jobs.isEmpty()) {
      result.put("warnings", QueueReader.collectWarnings(cluster));
      addRefreshResults(cluster, result);
    } else {
      addJobResults(cluster, jobs, result);
    }
  }

  private static void addJobResults(MockCluster cluster, JsonNode jobs, Map<String, Object> result) throws Exception {
    int initialQueueCount = QueueReader.listQueues(cluster).size();
    result.put("jobs", new JobRunner(cluster).runJobs(jobs));
    if (cluster.configuration.getBoolean("yarn.resourcemanager.scheduler.monitor.enable", false)) {
      result.put("shares", PreemptionReader.readPreemptionShares(cluster));
    }
    if (QueueReader.listQueues(cluster).size() > initialQueueCount) {
      result.put("queuesAfterJobs", QueueReader.readCapacityQueues(cluster));
    }
  }

  private static void addRefreshResults(MockCluster cluster, Map<String, Object> result) throws Exception {
    List<Object> refreshes = new ArrayList<>();
    for (int step = 1; ; step++) {
      Path file = cluster.caseDirectory.resolve("refresh-" + step + ".xml");
      if (!Files.exists(file)) break;
      try {
        cluster.refreshQueues(file);
      } catch (Exception rejection) {
        refreshes.add(Map.of("accepted", false, "message", describeRootCause(rejection)));
        break;
      }
      refreshes.add(Map.of("accepted", true, "queues", QueueReader.readCapacityQueues(cluster)));
    }
    if (!refreshes.isEmpty()) result.put("refreshes", refreshes);
  }

  /** Measures REFEREE_RUNS refreshes of the unchanged scheduler file, in milliseconds. */
  private static void measureRefreshTimes(MockCluster cluster, Map<String, Object> result) throws Exception {
    cluster.startResourceManager(Map.of());
    cluster.registerNodes();
    int runCount = Integer.parseInt(System.getenv().getOrDefault("REFEREE_RUNS", "5"));
    List<Double> durations = new ArrayList<>();
    for (int index = 0; index < runCount; index++) {
      long startTime = System.nanoTime();
      cluster.refreshQueues(cluster.caseDirectory.resolve(MockCluster.SCHEDULER_FILE));
      durations.add((System.nanoTime() - startTime) / 1e6);
    }
    result.put("queueCount", QueueReader.listQueues(cluster).size());
    result.put("refreshMs", durations);
  }

  /** Serves on loopback until the process is terminated. Outside stock mode, scheduler-conf accepts changes. */
  private static void serveRestApi(MockCluster cluster, String port) throws Exception {
    Map<String, String> settings = ResponseRecorder.buildWebSettings(port);
    if (!cluster.isStock) {
      settings.putAll(Map.of(
          "yarn.scheduler.configuration.store.class", "memory",
          "yarn.resourcemanager.webapp.cross-origin.enabled", System.getenv().getOrDefault("REFEREE_CORS", "false"),
          "hadoop.http.filter.initializers", "org.apache.hadoop.security.HttpCrossOriginFilterInitializer,"
              + "org.apache.hadoop.security.AuthenticationFilterInitializer",
          "hadoop.http.cross-origin.allowed-headers", "content-type,accept",
          "hadoop.http.cross-origin.allowed-methods", "GET,POST,PUT,HEAD,OPTIONS"));
    }
    cluster.startResourceManager(settings);
    cluster.registerNodes();
    OUTPUT.println("listening on http://127.0.0.1:" + port);
    Thread.currentThread().join();
  }
}
