<?xml version="1.0" encoding="UTF-8"?>
<!-- Resources that jobs may ask for besides memory and vcores. -->
<configuration>

  <!-- GPUs, and scratch volumes from a Container Storage Interface (CSI) driver. -->
  <property>
    <name>yarn.resource-types</name>
    <value>yarn.io/gpu,yarn.io/csi-volume</value>
  </property>

  <!-- One container may take all the GPUs of a node. -->
  <property>
    <name>yarn.resource-types.yarn.io/gpu.maximum-allocation</name>
    <value>8</value>
  </property>

  <!-- The tag marks a volume: jobs ask for it like any resource, but it is not divided between queues. -->
  <property>
    <name>yarn.resource-types.yarn.io/csi-volume.tags</name>
    <value>system:csi-volume</value>
  </property>
  <property>
    <name>yarn.resource-types.yarn.io/csi-volume.units</name>
    <value>Mi</value>
  </property>

</configuration>
