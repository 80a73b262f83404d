import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.api.records.impl.pb.ProtoUtils;
import org.apache.hadoop.yarn.api.records.impl.pb.ResourcePBImpl;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.util.Records;

/** The transport under Hadoop's real YARN clients. It opens no socket, accepts every call and records the requests. */
public final class RecordingYarnRpc extends YarnRPC {
  static final ApplicationAttemptId ATTEMPT_ID = ApplicationAttemptId.newInstance(ApplicationId.newInstance(1, 1), 1);

  static List<String> amCommand;
  private static Map<String, Object> result;
  private static long maximumMemory;

  static void resetState(Map<String, Object> nextResult, long nextMaximumMemory) {
    result = nextResult;
    maximumMemory = nextMaximumMemory;
  }

  @Override
  public Object getProxy(Class protocol, InetSocketAddress address, Configuration configuration) {
    Class<?>[] interfaces = {protocol, java.io.Closeable.class};
    return Proxy.newProxyInstance(RecordingYarnRpc.class.getClassLoader(), interfaces, (_, method, arguments) -> {
      switch (method.getName()) {
        case "close", "toString" -> {
          return null;
        }
        case "getNewApplication" -> {
          Resource maximum = Resource.newInstance(maximumMemory, Integer.MAX_VALUE);
          return GetNewApplicationResponse.newInstance(ATTEMPT_ID.getApplicationId(), null, maximum);
        }
        case "getApplicationReport" -> {
          return GetApplicationReportResponse.newInstance(createRunningReport());
        }
        case "submitApplication" ->
            recordSubmission(((SubmitApplicationRequest) arguments[0]).getApplicationSubmissionContext());
        case "allocate" -> recordAllocation((AllocateRequest) arguments[0]);
        default -> {}
      }
      return Records.newRecord(method.getReturnType());
    });
  }

  @Override
  public void stopProxy(Object proxy, Configuration configuration) {}

  @Override
  public Server getServer(Class protocol, Object instance, InetSocketAddress address, Configuration configuration,
      SecretManager<? extends TokenIdentifier> secretManager, int handlerCount, String portRangeKey) {
    throw new OracleException("the oracle serves no YARN protocol", null);
  }

  private static ApplicationReport createRunningReport() {
    var report = Records.newRecord(ApplicationReport.class);
    report.setYarnApplicationState(YarnApplicationState.RUNNING);
    report.setFinalApplicationStatus(FinalApplicationStatus.UNDEFINED);
    return report;
  }

  private static void recordSubmission(ApplicationSubmissionContext context) throws IOException {
    amCommand = context.getUnmanagedAM() ? List.of() : context.getAMContainerSpec().getCommands();
    result.put("user", UserGroupInformation.getCurrentUser().getShortUserName());
    result.put("queue", context.getQueue());
    result.put("name", context.getApplicationName());
    result.put("priority", context.getPriority() == null ? null : context.getPriority().getPriority());
    result.put("unmanaged", context.getUnmanagedAM());
    ResourceRequest request = context.getAMContainerResourceRequest();
    if (request == null) {
      result.put("am", describeRequest(context.getResource(), null, 1));
    } else {
      result.put("am", describeRequest(request.getCapability(), request.getNodeLabelExpression(), 1));
    }
  }

  private static void recordAllocation(AllocateRequest allocation) {
    for (ResourceRequest request : allocation.getAskList()) {
      result.put("executors",
          describeRequest(request.getCapability(), request.getNodeLabelExpression(), request.getNumContainers()));
    }
  }

  private static Map<String, Object> describeRequest(Resource capability, String label, int count) {
    // Deserializing converts each amount to the unit of its resource type, as in the ResourceManager.
    Resource received = new ResourcePBImpl(ProtoUtils.convertToProtoFormat(capability));
    var resources = new TreeMap<String, Long>();
    for (var resource : received.getResources()) {
      if (resource.getValue() != 0) {
        resources.put(resource.getName(), resource.getValue());
      }
    }
    var request = new LinkedHashMap<String, Object>();
    request.put("count", count);
    request.put("label", label);
    request.put("resources", resources);
    return request;
  }
}
