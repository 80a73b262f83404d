import static org.apache.hadoop.yarn.api.records.QueueACL.ADMINISTER_QUEUE;
import static org.apache.hadoop.yarn.api.records.QueueACL.SUBMIT_APPLICATIONS;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.*;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;

/** Reads each queue's effective inherited settings, and evaluates its ACLs for the users of probes.json. */
final class SettingsReader {
  private SettingsReader() {}

  static Map<String, Object> readSettings(MockCluster cluster, JsonNode probes) throws Exception {
    List<UserGroupInformation> users = new ArrayList<>();
    for (JsonNode probe : probes) {
      users.add(JobRunner.createUser(probe));
    }
    Map<String, Object> queues = new LinkedHashMap<>();
    for (CSQueue queue : QueueReader.listQueues(cluster)) {
      Map<String, Object> settings = new LinkedHashMap<>();
      settings.put("submit", listAuthorizedUsers(queue, users, SUBMIT_APPLICATIONS, ADMINISTER_QUEUE));
      settings.put("administer", listAuthorizedUsers(queue, users, ADMINISTER_QUEUE));
      settings.put("labels", new TreeSet<>(queue.getAccessibleNodeLabels()));
      settings.put("defaultLabel", Objects.toString(queue.getDefaultNodeLabelExpression(), ""));
      settings.put("maxParallelApps", computeEffectiveMaxParallelApps(queue));
      settings.put("maximumLifetime", Math.max(0, queue.getMaximumApplicationLifetime()));
      settings.put("defaultLifetime", Math.max(0, queue.getDefaultApplicationLifetime()));
      settings.put("preemptionDisabled", queue.getPreemptionDisabled());
      queues.put(queue.getQueuePath(), settings);
    }
    return queues;
  }

  private static List<String> listAuthorizedUsers(CSQueue queue, List<UserGroupInformation> users, QueueACL... acls) {
    return users.stream()
        .filter(user -> Arrays.stream(acls).anyMatch(acl -> queue.hasAccess(acl, user)))
        .map(UserGroupInformation::getUserName)
        .toList();
  }

  private static int computeEffectiveMaxParallelApps(CSQueue queue) throws Exception {
    int limit = (Integer) QueueReader.invokeMethod(queue, "getMaxParallelApps");
    return queue.getParent() == null ? limit : Math.min(limit, computeEffectiveMaxParallelApps(queue.getParent()));
  }
}
