import java.util.Map;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.deploy.SparkApplication;
import org.apache.spark.deploy.yarn.ApplicationMaster;
import org.apache.spark.deploy.yarn.ApplicationMaster$;
import org.apache.spark.deploy.yarn.ApplicationMasterArguments;
import org.apache.spark.deploy.yarn.Client;
import org.apache.spark.deploy.yarn.ClientArguments;
import org.apache.spark.deploy.yarn.YarnAllocator;
import org.apache.spark.deploy.yarn.YarnRMClient;
import org.apache.spark.rpc.RpcEnv;
import scala.Option;
import scala.concurrent.ExecutionContext;
import scala.concurrent.Promise;
import scala.jdk.javaapi.CollectionConverters;

/** A Spark application that starts a SparkContext, and has the AM's allocator request its executors. */
public final class SampleApplication implements SparkApplication {
  /** The executor count to request when dynamic allocation has no upper bound. */
  private static final int UNBOUNDED_EXECUTOR_COUNT = 10_000;

  static String driverHeapBytes;

  @Override
  public void start(String[] arguments, SparkConf conf) {
    if (conf.get("spark.submit.deployMode").equals("cluster")) {
      submitDriver(arguments, conf);
    }
    // Spark uses this as the heap size of the driver's JVM.
    conf.set("spark.testing.memory", driverHeapBytes);
    // In client mode, the constructor submits the application.
    var context = new SparkContext(conf);
    try {
      // This fails if the AM's JVM does not start.
      Launcher.measureHeapSize(RecordingYarnRpc.amCommand);
      requestExecutors(context);
    } finally {
      context.stop();
    }
  }

  /** Submits as YarnClusterApplication does, then prepares this JVM to be the AM that hosts the driver. */
  private static void submitDriver(String[] arguments, SparkConf conf) {
    conf.remove("spark.jars").remove("spark.files").remove("spark.archives");
    var client = new Client(new ClientArguments(arguments), conf, null);
    try {
      client.submitApplication();
    } finally {
      client.stop();
    }
    driverHeapBytes = Launcher.measureHeapSize(RecordingYarnRpc.amCommand);
    conf.set("spark.yarn.app.id", RecordingYarnRpc.ATTEMPT_ID.getApplicationId().toString());
    var amArguments = new ApplicationMasterArguments(new String[] {"--class", "SampleApplication"});
    var am = new ApplicationMaster(amArguments, conf, new YarnConfiguration());
    Reflection.setField(ApplicationMaster$.MODULE$, "master", am);
    // The SparkContext's constructor blocks until the AM resumes it.
    var contextPromise = (Promise<?>) Reflection.invokeMethod(am, "sparkContextPromise");
    contextPromise.future().onComplete(_ -> Reflection.invokeMethod(am, "resumeDriver"), ExecutionContext.global());
  }

  private static void requestExecutors(SparkContext context) {
    SparkConf conf = context.getConf();
    var yarnConf = new YarnConfiguration(context.hadoopConfiguration());
    RpcEnv rpcEnv = context.env().rpcEnv();
    var driver = rpcEnv.setupEndpointRef(rpcEnv.address(), "YarnScheduler");
    var client = new YarnRMClient();
    client.register("127.0.0.1", 0, yarnConf, conf, Option.empty(), "");
    YarnAllocator allocator = client.createAllocator(
        yarnConf, conf, RecordingYarnRpc.ATTEMPT_ID, "", driver, context.env().securityManager(), toScalaMap(Map.of()));
    try {
      if (context.executorAllocationManager().isDefined()) {
        requestMaximumExecutors(context, allocator);
      }
      allocator.allocateResources();
    } finally {
      allocator.stop();
    }
  }

  /** Sets the target that dynamic allocation reaches while tasks are pending. */
  private static void requestMaximumExecutors(SparkContext context, YarnAllocator allocator) {
    int maximum = (int) Reflection.invokeMethod(context.executorAllocationManager().get(), "maxNumExecutors");
    Object target = maximum == Integer.MAX_VALUE ? UNBOUNDED_EXECUTOR_COUNT : maximum;
    allocator.requestTotalExecutorsWithPreferredLocalities(
        toScalaMap(Map.of(context.resourceProfileManager().defaultResourceProfile(), target)),
        toScalaMap(Map.of()),
        toScalaMap(Map.of()),
        scala.collection.immutable.Set$.MODULE$.empty());
  }

  private static <K, V> scala.collection.immutable.Map<K, V> toScalaMap(Map<K, V> map) {
    return scala.collection.immutable.Map.from(CollectionConverters.asScala(map));
  }
}
