import com.fasterxml.jackson.databind.JsonNode;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Groups;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.resourcemanager.*;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** A real ResourceManager for one case, with mock NodeManagers that call it in process. */
final class MockCluster implements AutoCloseable {
  static final String SCHEDULER_FILE = "capacity-scheduler.xml";
  /** The keys that are read from a case's yarn-site.xml. The others name hosts and stores. */
  private static final String SITE_KEY_PATTERN = "^yarn\\.("
      + "scheduler\\.(?!configuration\\.|fair\\.allocation).*|resource-types.*"
      + "|node-labels\\.enabled|resourcemanager\\.node-labels\\.am\\..*"
      + "|acl\\.enable|admin\\.acl|cluster\\.max-application-priority"
      + "|resourcemanager\\.(monitor\\.capacity\\..*|scheduler\\.monitor\\.(enable|policies)))$";
  private static final String SCHEDULER_PACKAGE = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";

  final Path caseDirectory;
  /** Whether Hadoop's defaults apply to scheduling, preemption, the configuration store and the web filters. */
  final boolean isStock;
  final List<MockNM> nodes = new ArrayList<>();
  final SortedSet<String> partitions = new TreeSet<>(Set.of(""));
  YarnConfiguration configuration;
  MockRM resourceManager;

  MockCluster(Path caseDirectory, boolean isStock) {
    this.caseDirectory = caseDirectory;
    this.isStock = isStock;
    CaseClassLoader.caseDirectory = caseDirectory;
    CaseClassLoader.schedulerFile = caseDirectory.resolve(SCHEDULER_FILE);
  }

  boolean usesFairScheduler() {
    return !Files.exists(caseDirectory.resolve(SCHEDULER_FILE));
  }

  CapacityScheduler getCapacityScheduler() {
    return (CapacityScheduler) resourceManager.getResourceScheduler();
  }

  /** Returns an empty object if the case has no file {@code fileName}. */
  JsonNode readJson(String fileName) throws Exception {
    Path file = caseDirectory.resolve(fileName);
    return Files.exists(file) ? Main.JSON.readTree(file.toFile()) : Main.JSON.createObjectNode();
  }

  /** Starts without nodes, as in a real cluster. {@code overrides} are added to yarn-site.xml. */
  void startResourceManager(Map<String, String> overrides) throws Exception {
    Configuration site = buildSiteConfiguration();
    overrides.forEach(site::set);
    CaseClassLoader.siteFile = Files.createTempFile(Main.TEMPORARY_DIRECTORY, "site", ".xml");
    try (OutputStream output = Files.newOutputStream(CaseClassLoader.siteFile)) {
      site.writeXml(output);
    }
    configuration = new YarnConfiguration();
    Groups.getUserToGroupsMappingServiceWithLoadedConfiguration(configuration);
    YarnAuthorizationProvider.destroy();
    resourceManager = new MockRM(configuration);
    resourceManager.start();
  }

  void registerNodes() throws Exception {
    JsonNode cluster = readJson("cluster.json");
    RMNodeLabelsManager labelManager = resourceManager.getRMContext().getNodeLabelManager();
    for (JsonNode label : cluster.path("labels")) {
      String name = label.get("name").asText();
      boolean isExclusive = label.path("exclusive").asBoolean(true);
      labelManager.addToCluserNodeLabels(List.of(NodeLabel.newInstance(name, isExclusive)));
      partitions.add(name);
    }
    for (JsonNode group : cluster.path("nodes")) {
      registerNodeGroup(group, labelManager);
    }
    resourceManager.drainEvents();
  }

  /** Runs `yarn rmadmin -refreshQueues` with {@code schedulerFile} as capacity-scheduler.xml. */
  void refreshQueues(Path schedulerFile) throws Exception {
    CaseClassLoader.schedulerFile = schedulerFile;
    resourceManager.getAdminService().refreshQueues();
    resourceManager.drainEvents();
  }

  @Override
  public void close() {
    if (resourceManager != null) resourceManager.stop();
  }

  private Configuration buildSiteConfiguration() throws Exception {
    Configuration site = new Configuration(false);
    if (!readJson("cluster.json").path("labels").isEmpty()) site.set("yarn.node-labels.enabled", "true");
    Path siteFile = caseDirectory.resolve("yarn-site.xml");
    if (Files.exists(siteFile)) {
      Configuration caseSite = new Configuration(false);
      caseSite.addResource(siteFile.toUri().toURL());
      caseSite.getValByRegex(SITE_KEY_PATTERN).forEach(site::set);
    }
    String schedulerClass = usesFairScheduler() ? "fair.FairScheduler" : "capacity.CapacityScheduler";
    Path allocationFile = caseDirectory.resolve("fair-scheduler.xml").toAbsolutePath();
    Path attributeDirectory = Files.createTempDirectory(Main.TEMPORARY_DIRECTORY, "attributes");
    site.set("yarn.resourcemanager.scheduler.class", SCHEDULER_PACKAGE + schedulerClass);
    site.set("yarn.scheduler.fair.allocation.file", allocationFile.toString());
    site.set("yarn.node-attribute.fs-store.root-dir", attributeDirectory.toUri().toString());
    site.set("yarn.resourcemanager.hostname", "127.0.0.1");
    if (!isStock) {
      site.set("yarn.resourcemanager.monitor.capacity.preemption.observe_only", "true");
      site.set("yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval", "3600000");
      site.set("yarn.resourcemanager.metrics.runtime.buckets", "60");
      if (!shouldValidateAsynchronousKeys()) site.set("yarn.scheduler.capacity.schedule-asynchronously.enable", "false");
    }
    // Until this timeout of ten seconds expires, node sizes do not cap the maximum allocation.
    site.set("yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms", "0");
    return site;
  }

  /** Hadoop validates these keys only if scheduling is asynchronous, which affects no result of a case without jobs. */
  private boolean shouldValidateAsynchronousKeys() throws Exception {
    if (Files.exists(caseDirectory.resolve("jobs.json"))) return false;
    try (Stream<Path> files = Files.list(caseDirectory)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (new String(Files.readAllBytes(file)).contains("schedule-asynchronously.")) return true;
      }
    }
    return false;
  }

  private void registerNodeGroup(JsonNode group, RMNodeLabelsManager labelManager) throws Exception {
    String label = group.path("label").asText("");
    int nodeCount = group.path("count").asInt(1);
    for (int index = 0; index < nodeCount; index++) {
      int port = nodes.size() + 1;
      if (!label.isEmpty()) {
        labelManager.replaceLabelsOnNode(Map.of(NodeId.newInstance("127.0.0.1", port), Set.of(label)));
      }
      Resource capability = ResourceConverter.fromJson(group.get("resources"));
      MockNM node = new MockNM("127.0.0.1:" + port, capability, resourceManager.getResourceTrackerService());
      // The ResourceManager shuts down a node that is smaller than the minimum allocation.
      if (node.registerNode().getNodeAction() != NodeAction.NORMAL) return;
      nodes.add(node);
    }
  }
}
