import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Converts between Hadoop's Resource and JSON objects that have a value for each resource type. */
final class ResourceConverter {
  private ResourceConverter() {}

  static Resource fromJson(JsonNode values) {
    Resource resource = Resource.newInstance(0, 0);
    values.fields().forEachRemaining(field -> resource.setResourceValue(field.getKey(), field.getValue().asLong()));
    return resource;
  }

  static Map<String, Long> toMap(Resource resource) {
    Map<String, Long> values = new LinkedHashMap<>();
    for (ResourceInformation type : ResourceUtils.getResourceTypesArray()) {
      values.put(type.getName(), resource.getResourceValue(type.getName()));
    }
    return values;
  }
}
