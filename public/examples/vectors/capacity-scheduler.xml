<?xml version="1.0" encoding="UTF-8"?>
<!--
  A cluster that mixes percentages, weights and absolute amounts, which needs Hadoop 3.4 or later with
  legacy queue mode off. For each resource, siblings with absolute amounts are served first, percentages
  are taken of what remains, and weights share the rest.
-->
<configuration>

  <!-- Allow capacities of different kinds side by side, and within one vector. -->
  <property>
    <name>yarn.scheduler.capacity.legacy-queue-mode.enabled</name>
    <value>false</value>
  </property>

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
    <value>production,analytics,ml,default</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.accessible-node-labels.gpu.capacity</name>
    <value>100</value>
  </property>

  <!-- Production. One space as the label list keeps a queue off the labeled nodes. -->
  <property>
    <name>yarn.scheduler.capacity.root.production.queues</name>
    <value>etl,streaming,reports</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.capacity</name>
    <value>40</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.maximum-capacity</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.accessible-node-labels</name>
    <value> </value>
  </property>

  <!--
    Batch pipelines get three quarters of what streaming leaves. They run under one service account: a
    factor of -1 lifts the limit on a single user.
  -->
  <property>
    <name>yarn.scheduler.capacity.root.production.etl.queues</name>
    <value>hourly,backfill</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.etl.capacity</name>
    <value>3w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.etl.maximum-capacity</name>
    <value>80</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.etl.hourly.capacity</name>
    <value>2w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.etl.hourly.maximum-capacity</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.etl.hourly.user-limit-factor</name>
    <value>-1</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.etl.backfill.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.etl.backfill.maximum-capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.etl.backfill.user-limit-factor</name>
    <value>-1</value>
  </property>

  <!-- Streams need the same amount however large the cluster is, and should not be preempted. -->
  <property>
    <name>yarn.scheduler.capacity.root.production.streaming.capacity</name>
    <value>[memory=1024Gi, vcores=256, yarn.io/gpu=4]</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.streaming.maximum-capacity</name>
    <value>20</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.streaming.user-limit-factor</name>
    <value>-1</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.streaming.disable_preemption</name>
    <value>true</value>
  </property>

  <!-- Scheduled reports get the last quarter. -->
  <property>
    <name>yarn.scheduler.capacity.root.production.reports.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.reports.maximum-capacity</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.reports.user-limit-factor</name>
    <value>-1</value>
  </property>

  <!-- Analytics may borrow up to half the cluster. -->
  <property>
    <name>yarn.scheduler.capacity.root.analytics.queues</name>
    <value>bi,adhoc,audit</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.capacity</name>
    <value>25</value>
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
    <value>40</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.bi.maximum-capacity</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.bi.user-limit-factor</name>
    <value>5</value>
  </property>

  <!-- One-off queries. Up to four users share the queue evenly. -->
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.capacity</name>
    <value>40</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.maximum-capacity</name>
    <value>60</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.user-limit-factor</name>
    <value>1.5</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.minimum-user-limit-percent</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.ordering-policy</name>
    <value>fair</value>
  </property>

  <!-- Audit queries are few, and seldom need more than their guarantee. -->
  <property>
    <name>yarn.scheduler.capacity.root.analytics.audit.capacity</name>
    <value>20</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.audit.maximum-capacity</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.audit.user-limit-factor</name>
    <value>3</value>
  </property>

  <!-- Machine learning has a quarter of the workers, and all of the nodes labeled "gpu". -->
  <property>
    <name>yarn.scheduler.capacity.root.ml.queues</name>
    <value>training,serving,labs</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.capacity</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.maximum-capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.accessible-node-labels</name>
    <value>gpu</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.accessible-node-labels.gpu.capacity</name>
    <value>100</value>
  </property>

  <!-- Training takes whatever serving and labs leave of the GPU nodes, and two teams share it evenly. -->
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.queues</name>
    <value>nlp,vision</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.capacity</name>
    <value>40</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.maximum-capacity</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.accessible-node-labels.gpu.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.nlp.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.nlp.maximum-capacity</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.nlp.user-limit-factor</name>
    <value>-1</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.nlp.accessible-node-labels.gpu.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.vision.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.vision.maximum-capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.vision.user-limit-factor</name>
    <value>-1</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.vision.accessible-node-labels.gpu.capacity</name>
    <value>1w</value>
  </property>

  <!--
    On the GPU nodes, serving has 1 TB and sixteen GPUs for certain, and a quarter of the vcores that labs
    leaves.
  -->
  <property>
    <name>yarn.scheduler.capacity.root.ml.serving.capacity</name>
    <value>40</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.serving.maximum-capacity</name>
    <value>60</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.serving.user-limit-factor</name>
    <value>-1</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.serving.accessible-node-labels.gpu.capacity</name>
    <value>[memory=1024Gi, vcores=25%, yarn.io/gpu=16]</value>
  </property>

  <!-- Experiments end after twelve hours, so that forgotten ones free their GPUs. -->
  <property>
    <name>yarn.scheduler.capacity.root.ml.labs.capacity</name>
    <value>20</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.labs.maximum-capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.labs.user-limit-factor</name>
    <value>5</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.labs.maximum-application-lifetime</name>
    <value>43200</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.labs.accessible-node-labels.gpu.capacity</name>
    <value>[memory=512Gi, vcores=64, yarn.io/gpu=8]</value>
  </property>

  <!-- Jobs that name no queue land here. -->
  <property>
    <name>yarn.scheduler.capacity.root.default.capacity</name>
    <value>10</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.maximum-capacity</name>
    <value>20</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.user-limit-factor</name>
    <value>2</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.accessible-node-labels</name>
    <value> </value>
  </property>

  <!-- A job that names no queue goes to that of its user or group. -->
  <property>
    <name>yarn.scheduler.capacity.mapping-rule-format</name>
    <value>json</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.mapping-rule-json</name>
    <value>{"rules": [
      {"type": "user", "matches": "pipelines", "policy": "custom", "customPlacement": "root.production.etl.hourly", "fallbackResult": "reject"},
      {"type": "group", "matches": "analysts", "policy": "custom", "customPlacement": "root.analytics.adhoc"},
      {"type": "group", "matches": "ml", "policy": "custom", "customPlacement": "root.ml.labs"}
    ]}</value>
  </property>

  <!-- An ACL names users, then a space, then groups. Root is closed, since it would let everyone into every queue. -->
  <property>
    <name>yarn.scheduler.capacity.root.acl_submit_applications</name>
    <value> </value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.acl_administer_queue</name>
    <value>yarn operators</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.acl_submit_applications</name>
    <value>pipelines,streams</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.acl_submit_applications</name>
    <value>dashboards analysts</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.acl_submit_applications</name>
    <value> ml</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.labs.acl_submit_applications</name>
    <value> staff</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.acl_submit_applications</name>
    <value>*</value>
  </property>

</configuration>
