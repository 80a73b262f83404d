<?xml version="1.0" encoding="UTF-8"?>
<!--
  A cluster divided by weights, which need Hadoop 3.4 or later. A queue gets its weight's part of the sum
  of its siblings' weights, so adding a queue needs no other edit. The GPU nodes carry the label "gpu" and
  are divided separately.
-->
<configuration>

  <!-- GPUs can only be scheduled with the dominant resource calculator. -->
  <property>
    <name>yarn.scheduler.capacity.resource-calculator</name>
    <value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value>
  </property>

  <!-- ApplicationMasters may use a fifth of a queue; the rest is for their containers. -->
  <property>
    <name>yarn.scheduler.capacity.maximum-am-resource-percent</name>
    <value>0.2</value>
  </property>

  <!-- The top level. Root hands down the whole of the gpu partition. -->
  <property>
    <name>yarn.scheduler.capacity.root.queues</name>
    <value>platform,research,analytics,default</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.accessible-node-labels.gpu.capacity</name>
    <value>100</value>
  </property>

  <!-- Platform: the pipelines that feed everyone else. One space as the label list keeps it off the GPU nodes. -->
  <property>
    <name>yarn.scheduler.capacity.root.platform.queues</name>
    <value>ingest,etl</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.platform.capacity</name>
    <value>3w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.platform.maximum-capacity</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.platform.accessible-node-labels</name>
    <value> </value>
  </property>

  <!-- Long-running streams, which should not be preempted. -->
  <property>
    <name>yarn.scheduler.capacity.root.platform.ingest.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.platform.ingest.maximum-capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.platform.ingest.user-limit-factor</name>
    <value>-1</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.platform.ingest.disable_preemption</name>
    <value>true</value>
  </property>

  <!-- Batch pipelines under one service account: a factor of -1 lifts the limit on a single user. -->
  <property>
    <name>yarn.scheduler.capacity.root.platform.etl.capacity</name>
    <value>3w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.platform.etl.maximum-capacity</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.platform.etl.user-limit-factor</name>
    <value>-1</value>
  </property>

  <!-- Research is the only branch that may use the GPU nodes. -->
  <property>
    <name>yarn.scheduler.capacity.root.research.queues</name>
    <value>training,inference,notebooks</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.capacity</name>
    <value>2w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.maximum-capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.accessible-node-labels</name>
    <value>gpu</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.accessible-node-labels.gpu.capacity</name>
    <value>1w</value>
  </property>

  <!-- Training runs on the GPU nodes unless a job says otherwise, and may borrow all of them. -->
  <property>
    <name>yarn.scheduler.capacity.root.research.training.capacity</name>
    <value>2w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.training.user-limit-factor</name>
    <value>-1</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.training.default-node-label-expression</name>
    <value>gpu</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.training.accessible-node-labels.gpu.capacity</name>
    <value>5w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.training.accessible-node-labels.gpu.maximum-capacity</name>
    <value>100</value>
  </property>

  <!-- Batch scoring. -->
  <property>
    <name>yarn.scheduler.capacity.root.research.inference.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.inference.user-limit-factor</name>
    <value>-1</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.inference.accessible-node-labels.gpu.capacity</name>
    <value>2w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.inference.accessible-node-labels.gpu.maximum-capacity</name>
    <value>50</value>
  </property>

  <!-- Notebooks are shared evenly between users, and end after twelve hours so that idle ones free their GPUs. -->
  <property>
    <name>yarn.scheduler.capacity.root.research.notebooks.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.notebooks.maximum-capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.notebooks.user-limit-factor</name>
    <value>4</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.notebooks.minimum-user-limit-percent</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.notebooks.maximum-application-lifetime</name>
    <value>43200</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.notebooks.accessible-node-labels.gpu.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.research.notebooks.accessible-node-labels.gpu.maximum-capacity</name>
    <value>25</value>
  </property>

  <!-- Analytics: dashboards and one-off queries. -->
  <property>
    <name>yarn.scheduler.capacity.root.analytics.queues</name>
    <value>bi,adhoc</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.capacity</name>
    <value>2w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.maximum-capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.accessible-node-labels</name>
    <value> </value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.bi.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.bi.user-limit-factor</name>
    <value>4</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.maximum-capacity</name>
    <value>75</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.user-limit-factor</name>
    <value>3</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.ordering-policy</name>
    <value>fair</value>
  </property>

  <!-- Jobs that name no queue land here. -->
  <property>
    <name>yarn.scheduler.capacity.root.default.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.maximum-capacity</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.user-limit-factor</name>
    <value>2</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.accessible-node-labels</name>
    <value> </value>
  </property>

</configuration>
