import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.mapreduce.v2.api.records.TaskType;
import org.apache.hadoop.mapreduce.v2.app.job.impl.TaskAttemptImpl;
import org.apache.hadoop.util.GenericOptionsParser;
import org.apache.hadoop.yarn.api.records.*;
import sun.misc.Unsafe;

/** Reads one JSON list of arguments from each line of standard input, and prints what MapReduce requests for it. */
public final class Oracle {
  public static void main(String[] ignored) throws Exception {
    ObjectMapper json = new ObjectMapper();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line : input.readAllLines()) {
      System.out.println(json.writeValueAsString(describeJob(json.readValue(line, String[].class))));
    }
  }

  private static Map<String, Object> describeJob(String[] arguments) throws Exception {
    JobConf conf = new JobConf();
    new GenericOptionsParser(conf, arguments);
    try {
      List<Object> resources =
          new ArrayList<>(List.of(computeAmResources(conf), computeTaskResources(conf, TaskType.MAP)));
      if (conf.getNumReduceTasks() > 0) resources.add(computeTaskResources(conf, TaskType.REDUCE));
      return Map.of("queue", conf.getQueueName(), "reduces", conf.getNumReduceTasks(), "resources", resources);
    } catch (InvocationTargetException failure) {
      if (!(failure.getCause() instanceof IllegalArgumentException)) throw failure;
      return Map.of("error", failure.getCause().toString());
    }
  }

  private static Map<String, Long> computeAmResources(JobConf conf) throws Exception {
    YARNRunner runner = allocateInstance(YARNRunner.class);
    getField(YARNRunner.class, "conf").set(runner, conf);
    Method method = YARNRunner.class.getDeclaredMethod("generateResourceRequests");
    method.setAccessible(true);
    List<?> requests = (List<?>) method.invoke(runner);
    return toMap(((ResourceRequest) requests.getFirst()).getCapability());
  }

  private static Map<String, Long> computeTaskResources(JobConf conf, TaskType type) throws Exception {
    TaskAttemptImpl attempt = allocateInstance(MapTaskAttemptImpl.class);
    Resource capability = Resource.newInstance(0, 0);
    getField(TaskAttemptImpl.class, "conf").set(attempt, conf);
    getField(TaskAttemptImpl.class, "resourceCapability").set(attempt, capability);
    ((Map<?, ?>) getField(TaskAttemptImpl.class, "RESOURCE_REQUEST_CACHE").get(null)).clear();
    Method method = TaskAttemptImpl.class.getDeclaredMethod("populateResourceCapability", TaskType.class);
    method.setAccessible(true);
    method.invoke(attempt, type);
    return toMap(capability);
  }

  private static Map<String, Long> toMap(Resource resource) {
    return Map.of("memory-mb", resource.getMemorySize(), "vcores", (long) resource.getVirtualCores());
  }

  /** Runs no constructor, because the constructors would connect to a cluster. */
  private static <T> T allocateInstance(Class<T> type) throws Exception {
    Unsafe unsafe = (Unsafe) getField(Unsafe.class, "theUnsafe").get(null);
    return type.cast(unsafe.allocateInstance(type));
  }

  private static Field getField(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
