<?xml version="1.0" encoding="UTF-8"?>
<!--
  A small cluster divided by percentages. A capacity is a queue's guaranteed share of its parent, and
  siblings add up to 100. A maximum capacity is how far the queue may grow while others are idle.
-->
<configuration>

  <!-- Count vcores as well as memory. The default calculator looks at memory alone. -->
  <property>
    <name>yarn.scheduler.capacity.resource-calculator</name>
    <value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value>
  </property>

  <!-- ApplicationMasters may use a fifth of a queue; the rest is for their containers. -->
  <property>
    <name>yarn.scheduler.capacity.maximum-am-resource-percent</name>
    <value>0.2</value>
  </property>

  <!-- The top level: scheduled pipelines, interactive work, and everything else. -->
  <property>
    <name>yarn.scheduler.capacity.root.queues</name>
    <value>production,analytics,default</value>
  </property>

  <!-- Production has half the cluster, and may take all of it at night. -->
  <property>
    <name>yarn.scheduler.capacity.root.production.queues</name>
    <value>etl,reports</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.maximum-capacity</name>
    <value>100</value>
  </property>

  <!-- The pipelines run under one service account, so one user must be able to reach the queue's maximum. -->
  <property>
    <name>yarn.scheduler.capacity.root.production.etl.capacity</name>
    <value>75</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.etl.maximum-capacity</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.etl.user-limit-factor</name>
    <value>3</value>
  </property>

  <!-- Reports are short, and would have to start over if they were preempted. -->
  <property>
    <name>yarn.scheduler.capacity.root.production.reports.capacity</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.reports.maximum-capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.reports.user-limit-factor</name>
    <value>2</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.reports.disable_preemption</name>
    <value>true</value>
  </property>

  <!-- Analytics may borrow, but always leaves a quarter of the cluster to the others. -->
  <property>
    <name>yarn.scheduler.capacity.root.analytics.queues</name>
    <value>bi,adhoc</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.capacity</name>
    <value>37.5</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.maximum-capacity</name>
    <value>75</value>
  </property>

  <!-- Dashboards. -->
  <property>
    <name>yarn.scheduler.capacity.root.analytics.bi.capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.bi.maximum-capacity</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.bi.user-limit-factor</name>
    <value>4</value>
  </property>

  <!-- Notebooks and one-off queries. Up to four users share the queue evenly, and no job outlives a day. -->
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.maximum-capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.user-limit-factor</name>
    <value>2</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.minimum-user-limit-percent</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.ordering-policy</name>
    <value>fair</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.maximum-application-lifetime</name>
    <value>86400</value>
  </property>

  <!-- Jobs that name no queue land here. -->
  <property>
    <name>yarn.scheduler.capacity.root.default.capacity</name>
    <value>12.5</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.maximum-capacity</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.user-limit-factor</name>
    <value>2</value>
  </property>

  <!-- The service account goes to the pipelines, and the group analysts to the queue for one-off queries. -->
  <property>
    <name>yarn.scheduler.capacity.queue-mappings</name>
    <value>u:pipelines:etl,g:analysts:adhoc</value>
  </property>

</configuration>
