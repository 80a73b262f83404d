import java.lang.reflect.Method;
import java.util.*;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.*;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.*;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Reads the resources and limits of a running scheduler's queues. */
final class QueueReader {
  private static final String LEGACY_MODE_KEY = "yarn.scheduler.capacity.legacy-queue-mode.enabled";

  private QueueReader() {}

  /** Returns the Capacity Scheduler's queues, sorted by path. */
  static List<CSQueue> listQueues(MockCluster cluster) {
    List<CSQueue> queues = new ArrayList<>(List.of(cluster.getCapacityScheduler().getRootQueue()));
    for (int index = 0; index < queues.size(); index++) {
      List<CSQueue> children = queues.get(index).getChildQueues();
      if (children != null) queues.addAll(children);
    }
    queues.sort(Comparator.comparing(CSQueue::getQueuePath));
    return queues;
  }

  static Map<String, Object> readCapacityQueues(MockCluster cluster) throws Exception {
    Map<String, Object> queues = new LinkedHashMap<>();
    for (CSQueue queue : listQueues(cluster)) {
      queues.put(queue.getQueuePath(), describeQueue(cluster, queue));
    }
    return queues;
  }

  static Map<String, Object> readFairQueues(MockCluster cluster) {
    FairScheduler scheduler = (FairScheduler) cluster.resourceManager.getResourceScheduler();
    scheduler.update();
    Map<String, Object> queues = new TreeMap<>();
    for (FSQueue queue : scheduler.getQueueManager().getQueues()) {
      Resource maxShare = Resources.componentwiseMin(queue.getMaxShare(), scheduler.getClusterResource());
      Map<String, Object> fields = new LinkedHashMap<>();
      fields.put("leaf", queue instanceof FSLeafQueue);
      fields.put("policy", queue.getPolicy().getName());
      fields.put("minShare", ResourceConverter.toMap(queue.getMinShare()));
      fields.put("maxShare", ResourceConverter.toMap(maxShare));
      fields.put("steadyFairShare", ResourceConverter.toMap(queue.getSteadyFairShare()));
      queues.put(queue.getName(), fields);
    }
    return queues;
  }

  /** Repeats the capacity calculation of non-legacy queue mode, and returns its warnings as "TYPE queue" lines. */
  static SortedSet<String> collectWarnings(MockCluster cluster) throws Exception {
    CapacityScheduler scheduler = cluster.getCapacityScheduler();
    SortedSet<String> lines = new TreeSet<>();
    if (scheduler.getConfiguration().getBoolean(LEGACY_MODE_KEY, true)) return lines;
    Object handler;
    try {
      handler = invokeMethod(scheduler.getCapacitySchedulerQueueManager(), "getQueueCapacityHandler");
    } catch (NoSuchMethodException error) {
      // Hadoop 3.3 has only legacy queue mode.
      return lines;
    }
    Object update = invokeMethod(handler, "updateChildren", scheduler.getClusterResource(), scheduler.getRootQueue());
    for (Object warning : (List<?>) invokeMethod(update, "getUpdateWarnings")) {
      lines.add(invokeMethod(warning, "getWarningType") + " " + invokeMethod(warning, "getQueue"));
    }
    return lines;
  }

  /** Calls a method whose declaring class differs between Hadoop versions. */
  static Object invokeMethod(Object target, String name, Object... arguments) throws Exception {
    for (Method method : target.getClass().getMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
        method.setAccessible(true);
        return method.invoke(target, arguments);
      }
    }
    throw new NoSuchMethodException(name);
  }

  private static Map<String, Object> describeQueue(MockCluster cluster, CSQueue queue) throws Exception {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("leaf", isLeaf(queue));
    fields.put("state", queue.getState().name());
    if (isLeaf(queue)) {
      Resource maximumAllocation = cluster.getCapacityScheduler().getMaximumResourceCapability(queue.getQueuePath());
      fields.put("maxApplications", invokeMethod(queue, "getMaxApplications"));
      fields.put("maxApplicationsPerUser", invokeMethod(queue, "getMaxApplicationsPerUser"));
      fields.put("maximumAllocation", ResourceConverter.toMap(maximumAllocation));
    }
    Map<String, Object> partitions = new LinkedHashMap<>();
    for (String label : cluster.partitions) partitions.put(label, describePartition(queue, label));
    fields.put("partitions", partitions);
    return fields;
  }

  private static Map<String, Object> describePartition(CSQueue queue, String label) throws Exception {
    QueueCapacities capacities = queue.getQueueCapacities();
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("effectiveMin", ResourceConverter.toMap(queue.getEffectiveCapacity(label)));
    fields.put("effectiveMax", ResourceConverter.toMap(queue.getEffectiveMaxCapacity(label)));
    fields.put("absoluteCapacity", toFiniteOrNull(capacities.getAbsoluteCapacity(label)));
    fields.put("absoluteMaxCapacity", toFiniteOrNull(capacities.getAbsoluteMaximumCapacity(label)));
    if (isLeaf(queue)) {
      Resource amLimit = (Resource) invokeMethod(queue, "calculateAndGetAMResourceLimitPerPartition", label);
      fields.put("amLimit", ResourceConverter.toMap(amLimit));
    }
    return fields;
  }

  private static boolean isLeaf(CSQueue queue) {
    return queue.getChildQueues() == null;
  }

  private static Float toFiniteOrNull(float value) {
    return Float.isFinite(value) ? value : null;
  }
}
