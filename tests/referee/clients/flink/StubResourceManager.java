import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceTypeInfo;
import org.apache.hadoop.yarn.api.records.impl.pb.ProtoUtils;
import org.apache.hadoop.yarn.api.records.impl.pb.ResourcePBImpl;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Replaces YARN's RPC layer: describes the case's cluster and records the submission, without a socket. */
public class StubResourceManager extends YarnRPC {
  static JsonNode cluster;
  static ApplicationSubmissionContext submission;
  private static int applicationCount;

  static void resetState(JsonNode description) {
    cluster = description;
    submission = null;
    List<ResourceTypeInfo> types = new ArrayList<>();
    types.add(ResourceTypeInfo.newInstance("memory-mb", "Mi"));
    types.add(ResourceTypeInfo.newInstance("vcores", ""));
    cluster.get("resourceTypes").fields()
        .forEachRemaining(type -> types.add(ResourceTypeInfo.newInstance(type.getKey(), type.getValue().asText())));
    ResourceUtils.reinitializeResources(types);
  }

  static Resource readResource(JsonNode amounts) {
    Resource resource = Resource.newInstance(0, 0);
    amounts.fields().forEachRemaining(amount -> resource.setResourceValue(amount.getKey(), amount.getValue().asLong()));
    return resource;
  }

  /** The resource as the ResourceManager reads it from the wire, converted to the declared units. */
  static Resource decodeResource(Resource resource) {
    return new ResourcePBImpl(ProtoUtils.convertToProtoFormat(resource));
  }

  private static Object handleRpcCall(String method, Object request) throws YarnException {
    switch (method) {
      case "getNewApplication":
        return GetNewApplicationResponse.newInstance(
            ApplicationId.newInstance(1, ++applicationCount), null, readResource(cluster.get("maximumAllocation")));
      case "getClusterNodes":
        List<NodeReport> nodes = new ArrayList<>();
        for (JsonNode amounts : cluster.get("nodes")) {
          NodeReport node = Records.newRecord(NodeReport.class);
          node.setCapability(readResource(amounts));
          nodes.add(node);
        }
        return GetClusterNodesResponse.newInstance(nodes);
      case "submitApplication":
        submission = ((SubmitApplicationRequest) request).getApplicationSubmissionContext();
        throw new YarnException("the submission is recorded");
      default:
        throw new YarnException("the stub ResourceManager does not implement " + method);
    }
  }

  @Override
  public Object getProxy(Class protocol, InetSocketAddress address, Configuration configuration) {
    return Proxy.newProxyInstance(protocol.getClassLoader(), new Class<?>[] {protocol, java.io.Closeable.class},
        (proxy, method, arguments) -> arguments == null ? null : handleRpcCall(method.getName(), arguments[0]));
  }

  @Override
  public void stopProxy(Object proxy, Configuration configuration) {}

  @Override
  public Server getServer(Class protocol, Object instance, InetSocketAddress address, Configuration configuration,
      SecretManager<? extends TokenIdentifier> secretManager, int handlerCount, String portRange) {
    throw new UnsupportedOperationException("the stub ResourceManager opens no socket");
  }
}
