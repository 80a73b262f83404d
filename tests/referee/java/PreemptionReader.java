import java.util.*;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;

/** Reads the ideal allocation that the preemption policy computes for each queue from usage and demand. */
final class PreemptionReader {
  /** Hadoop breaks ties between queues by object identity, so the policy runs several times. */
  private static final int RUN_COUNT = 24;

  private PreemptionReader() {}

  /** Returns {@code used} and {@code ideal} by queue path and label. A value that varies between runs is omitted. */
  static Map<String, Object> readPreemptionShares(MockCluster cluster) {
    List<ProportionalCapacityPreemptionPolicy> runs = new ArrayList<>();
    for (int index = 0; index < RUN_COUNT; index++) {
      var policy = new ProportionalCapacityPreemptionPolicy();
      policy.init(cluster.configuration, cluster.resourceManager.getRMContext(), cluster.getCapacityScheduler());
      policy.editSchedule();
      runs.add(policy);
    }
    Map<String, Object> queues = new LinkedHashMap<>();
    for (CSQueue queue : QueueReader.listQueues(cluster)) {
      Map<String, Object> partitions = new LinkedHashMap<>();
      for (String label : cluster.partitions) {
        Map<String, Long> used = ResourceConverter.toMap(queue.getQueueResourceUsage().getUsed(label));
        Map<String, Long> ideal = intersectIdealValues(runs, queue.getQueuePath(), label);
        partitions.put(label, new TreeMap<>(Map.of("used", used, "ideal", ideal)));
      }
      queues.put(queue.getQueuePath(), partitions);
    }
    return queues;
  }

  private static Map<String, Long> intersectIdealValues(
      List<ProportionalCapacityPreemptionPolicy> runs, String queuePath, String label) {
    Map<String, Long> commonValues = null;
    for (ProportionalCapacityPreemptionPolicy policy : runs) {
      Resource ideal = policy.getQueueByPartition(queuePath, label).getIdealAssigned();
      Map<String, Long> values = ResourceConverter.toMap(ideal);
      if (commonValues == null) {
        commonValues = values;
      } else {
        commonValues.entrySet().retainAll(values.entrySet());
      }
    }
    return commonValues;
  }
}
