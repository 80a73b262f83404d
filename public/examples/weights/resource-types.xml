<?xml version="1.0" encoding="UTF-8"?>
<!-- Resources that the scheduler counts besides memory and vcores. -->
<configuration>

  <!-- The name under which NodeManagers report their GPUs. -->
  <property>
    <name>yarn.resource-types</name>
    <value>yarn.io/gpu</value>
  </property>

  <!-- One container may take all the GPUs of a node. -->
  <property>
    <name>yarn.resource-types.yarn.io/gpu.maximum-allocation</name>
    <value>8</value>
  </property>

</configuration>
