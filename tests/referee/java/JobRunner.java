import com.fasterxml.jackson.databind.JsonNode;
import java.security.PrivilegedExceptionAction;
import java.util.*;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.*;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.server.resourcemanager.*;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.*;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.*;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.Records;

/** Submits a case's jobs in order. After each submission, the nodes send heartbeats until no allocation changes. */
final class JobRunner {
  static final String GROUP_MAPPING_KEY = "hadoop.user.group.static.mapping.overrides";
  /** Delay scheduling skips up to one round of nodes before it allocates on a non-exclusive partition. */
  private static final int MAX_IDLE_ROUNDS = 4;

  private static final class SubmittedJob {
    JsonNode spec;
    /** Null if the submission was rejected. */
    RMApp application;
    String rejectionMessage;
    boolean isRequestRejected;

    boolean isUnmanaged() {
      return spec.path("unmanaged").asBoolean();
    }

    RMAppAttempt getCurrentAttempt() {
      return application == null ? null : application.getCurrentAppAttempt();
    }
  }

  private final MockCluster cluster;
  private final MockRM resourceManager;
  private final List<SubmittedJob> jobs = new ArrayList<>();

  JobRunner(MockCluster cluster) {
    this.cluster = cluster;
    this.resourceManager = cluster.resourceManager;
  }

  /** Returns the value of {@link #GROUP_MAPPING_KEY} for the users of {@code specs}. */
  static String formatGroupMapping(JsonNode specs) {
    Map<String, String> groupsByUser = new TreeMap<>();
    for (JsonNode spec : specs) {
      groupsByUser.put(spec.get("user").asText(), String.join(",", listGroups(spec)));
    }
    StringBuilder mapping = new StringBuilder();
    groupsByUser.forEach((user, groups) -> mapping.append(user).append('=').append(groups).append(';'));
    return mapping.toString();
  }

  /** {@code spec} has a {@code user}, and optionally {@code groups}. */
  static UserGroupInformation createUser(JsonNode spec) {
    return UserGroupInformation.createUserForTesting(spec.get("user").asText(), listGroups(spec));
  }

  /** Returns the final state of each job. */
  List<Object> runJobs(JsonNode specs) throws Exception {
    for (JsonNode spec : specs) {
      SubmittedJob job = submitJob(spec);
      jobs.add(job);
      launchAmIfReady(job);
      runUntilIdle();
    }
    List<Object> results = new ArrayList<>();
    for (SubmittedJob job : jobs) results.add(describeJob(job));
    return results;
  }

  private static String[] listGroups(JsonNode spec) {
    List<String> groups = new ArrayList<>();
    for (JsonNode group : spec.path("groups")) groups.add(group.asText());
    if (groups.isEmpty()) groups.add(spec.get("user").asText());
    return groups.toArray(String[]::new);
  }

  private SubmittedJob submitJob(JsonNode spec) throws Exception {
    SubmittedJob job = new SubmittedJob();
    job.spec = spec;
    ClientRMService client = resourceManager.getClientRMService();
    ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationId(client.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId());
    context.setApplicationName(spec.path("name").asText("job"));
    context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    if (spec.has("queue")) context.setQueue(spec.get("queue").asText());
    if (spec.has("priority")) context.setPriority(Priority.newInstance(spec.get("priority").asInt()));
    if (job.isUnmanaged()) {
      context.setUnmanagedAM(true);
    } else {
      context.setAMContainerResourceRequests(List.of(createRequest(spec.get("am"), 1, 1)));
    }
    PrivilegedExceptionAction<Object> submission =
        () -> client.submitApplication(SubmitApplicationRequest.newInstance(context));
    try {
      createUser(spec).doAs(submission);
      job.application = resourceManager.getRMContext().getRMApps().get(context.getApplicationId());
    } catch (Exception rejection) {
      job.rejectionMessage = Main.describeRootCause(rejection);
    }
    resourceManager.drainEvents();
    return job;
  }

  private static ResourceRequest createRequest(JsonNode spec, int containerCount, int priority) {
    String label = spec.has("label") ? spec.get("label").asText() : null;
    Resource capability = ResourceConverter.fromJson(spec.get("resources"));
    return ResourceRequest.newInstance(
        Priority.newInstance(priority), ResourceRequest.ANY, capability, containerCount, true, label);
  }

  private void runUntilIdle() throws Exception {
    String previousState = "";
    int idleRoundCount = 0;
    while (idleRoundCount < MAX_IDLE_ROUNDS) {
      for (MockNM node : cluster.nodes) {
        node.nodeHeartbeat(true);
        resourceManager.drainEvents();
        for (SubmittedJob job : jobs) launchAmIfReady(job);
      }
      // In stock mode Hadoop 3.5 allocates on its own threads, every 5 ms, and not during a heartbeat.
      if (cluster.isStock) Thread.sleep(15);
      String state = formatAllocationState();
      idleRoundCount = state.equals(previousState) ? idleRoundCount + 1 : 0;
      previousState = state;
    }
  }

  private void launchAmIfReady(SubmittedJob job) throws Exception {
    RMAppAttempt attempt = job.getCurrentAttempt();
    RMAppAttemptState readyState = job.isUnmanaged() ? RMAppAttemptState.LAUNCHED : RMAppAttemptState.ALLOCATED;
    if (attempt == null || attempt.getAppAttemptState() != readyState) return;
    ApplicationAttemptId attemptId = attempt.getAppAttemptId();
    MockAM am = job.isUnmanaged()
        ? new MockAM(resourceManager.getRMContext(), resourceManager.getApplicationMasterService(), attemptId)
        : resourceManager.sendAMLaunched(attemptId);
    am.registerAppAttempt(false);
    resourceManager.drainEvents();
    if (job.spec.has("containers")) requestContainers(job, am);
  }

  /** The request at index N has priority N + 1. */
  private void requestContainers(SubmittedJob job, MockAM am) {
    JsonNode containers = job.spec.get("containers");
    List<ResourceRequest> requests = new ArrayList<>();
    for (JsonNode group : containers.isArray() ? containers : List.of(containers)) {
      requests.add(createRequest(group, group.get("count").asInt(), requests.size() + 1));
    }
    try {
      am.allocate(requests, List.of());
    } catch (Exception rejection) {
      job.rejectionMessage = Main.describeRootCause(rejection);
      job.isRequestRejected = true;
    }
    resourceManager.drainEvents();
  }

  /** Returns null if the scheduler has no attempt of {@code job}. */
  private FiCaSchedulerApp getSchedulerApp(SubmittedJob job) {
    RMAppAttempt attempt = job.getCurrentAttempt();
    return attempt == null ? null : cluster.getCapacityScheduler().getApplicationAttempt(attempt.getAppAttemptId());
  }

  private String formatAllocationState() {
    StringBuilder state = new StringBuilder();
    for (SubmittedJob job : jobs) {
      FiCaSchedulerApp schedulerApp = getSchedulerApp(job);
      if (schedulerApp != null) state.append(schedulerApp.getLiveContainers().size()).append(job.application.getState());
      state.append(';');
    }
    return state.toString();
  }

  private Map<String, Object> describeJob(SubmittedJob job) {
    Map<String, Object> result = new LinkedHashMap<>();
    FiCaSchedulerApp schedulerApp = getSchedulerApp(job);
    if (schedulerApp == null || job.application.getState() == RMAppState.FAILED) {
      result.put("outcome", "rejected");
      result.put("message", getJobDiagnostics(job));
      return result;
    }
    boolean isRunning = job.application.getState() == RMAppState.RUNNING;
    if (job.isRequestRejected) {
      result.put("outcome", "request-refused");
    } else {
      result.put("outcome", isRunning ? "running" : "waiting");
    }
    result.put("queue", schedulerApp.getCSLeafQueue().getQueuePath());
    int amCount = job.isUnmanaged() ? 0 : 1;
    result.put("containers", isRunning ? schedulerApp.getLiveContainers().size() - amCount : 0);
    JsonNode groups = job.spec.path("containers");
    if (groups.isArray()) result.put("groups", countContainersByGroup(schedulerApp, groups.size()));
    if (!isRunning || job.isRequestRejected) result.put("message", getJobDiagnostics(job));
    return result;
  }

  private static String getJobDiagnostics(SubmittedJob job) {
    return job.rejectionMessage != null ? job.rejectionMessage : job.application.getDiagnostics().toString();
  }

  private static List<Map<String, Integer>> countContainersByGroup(FiCaSchedulerApp schedulerApp, int groupCount) {
    int[] counts = new int[groupCount];
    for (RMContainer container : schedulerApp.getLiveContainers()) {
      int priority = container.getAllocatedPriority().getPriority();
      // The ApplicationMaster's container has priority 0.
      if (priority > 0) counts[priority - 1]++;
    }
    return Arrays.stream(counts).mapToObj(count -> Map.of("containers", count)).toList();
  }
}
