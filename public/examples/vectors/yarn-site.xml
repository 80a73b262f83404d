<?xml version="1.0" encoding="UTF-8"?>
<!-- The settings of yarn-site.xml that bear on scheduling. -->
<configuration>

  <!-- Queues come from capacity-scheduler.xml. -->
  <property>
    <name>yarn.resourcemanager.scheduler.class</name>
    <value>org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler</value>
  </property>

  <!-- Requests are rounded up to a multiple of the minimum, and rejected above the maximum. -->
  <property>
    <name>yarn.scheduler.minimum-allocation-mb</name>
    <value>1024</value>
  </property>
  <property>
    <name>yarn.scheduler.maximum-allocation-mb</name>
    <value>131072</value>
  </property>
  <property>
    <name>yarn.scheduler.maximum-allocation-vcores</name>
    <value>32</value>
  </property>

  <!-- Preemption takes borrowed resources back when a queue below its guarantee asks for them. -->
  <property>
    <name>yarn.resourcemanager.scheduler.monitor.enable</name>
    <value>true</value>
  </property>

  <!-- Node labels split the cluster into partitions, each with capacities of its own. -->
  <property>
    <name>yarn.node-labels.enabled</name>
    <value>true</value>
  </property>

  <!-- Without this, the ACLs of the queues have no effect. -->
  <property>
    <name>yarn.acl.enable</name>
    <value>true</value>
  </property>
  <property>
    <name>yarn.admin.acl</name>
    <value>yarn</value>
  </property>

</configuration>
